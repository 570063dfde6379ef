"""Learning and enrolling, with a real face, a live door with every proof, and a real console."""

from datetime import UTC, datetime
from functools import cache
from itertools import cycle, islice

import cv2
import pytest

from benchmarks import turn_scripts, turns
from consoles import BEN, Console
from doors import HandClock, SteppedDoor
from readers import Keyboard
from support import run, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.needs("ffmpeg")]
SETTINGS = '[lock]\npin = 17\nunlocks_on = "high"\n[log]\npath = "door.sqlite"\n'


@cache
def cast():
    return turns.draw_cast(11, is_tuning=True)


@cache
def film():
    return list(turn_scripts.film("stops, then turns", cast()))


def blocky_photo():
    """It is good enough to be kept, and scores about 0.5 against the film."""
    pixels = cast().member.front.pixels[..., :3].copy()
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, 4])[1].tobytes()


class FrameClock(HandClock):
    """Only frames move its seconds, and its calendar agrees with the console's."""

    def calendar(self):
        return datetime.now(UTC)


class Front(SteppedDoor):
    """It sees the same frames at the same seconds, however busy the machine is."""

    def __init__(self, console, folder):
        made = console.call("POST", "doors", {"name": "Front door"})
        run("pair", console.url, made["code"], "--into", folder)
        self.console, self.id, self.keypad = console, made["id"], Keyboard(folder / "k", "keypad")
        config = folder / "door.toml"
        config.write_text(SETTINGS + self.keypad.settings)
        super().__init__(folder / "model.onnx", config, FrameClock())
        self.door.reloader.start()
        self.stand_empty(8)  # it learns its scene
        self.sync()
        assert console.get(f"doors/{self.id}")["abilities"]["needs_turn"]

    def __exit__(self, *error):
        super().__exit__(*error)
        self.keypad.close()

    def stand_empty(self, seconds):
        self.show(islice(cycle(film()[:3]), 2 * seconds), interval=0.5)

    def until(self, condition):
        return wait_until(lambda: self.show([None], 0) or condition(), 120, pause=0.1)

    def sync(self):
        self.until(lambda: self.console.get(f"doors/{self.id}")["in_sync"])

    def after(self, action, *arguments):
        """Return the codes of the grants and the refusals that follow."""
        count = len(self.events("granted", "denied"))
        action(*arguments)
        return [x.code for x in self.until(lambda: self.events("granted", "denied")[count:])]

    def come(self):
        self.stand_empty(4)  # the last visit ends
        return self.after(self.show, film())

    def type(self, pin):
        return self.after(self.keypad.type, f"{pin}#")


@pytest.fixture
def console(tmp_path, data, networks):
    with Console(tmp_path / "site", "--models", networks, profile="deep") as running:
        running.add("Ben", BEN, photos=[1])
        yield running


def test_a_poor_photo_a_pin_an_approval_and_then_the_face_alone(console, tmp_path, pins):
    ada = console.add("Ada")
    assert console.upload(ada, blocky_photo(), "photo.jpg")["kept"] == 1
    pin = console.call("POST", f"people/{ada}/pin", {})["pin"]
    with Front(console, tmp_path / "front") as door:
        assert door.come() == ["unknown"] and door.core.gate.sign().sign == "key"
        assert door.type(pin) == ["pin"]
        door.stand_empty(20)  # it waits to see whether another key or face follows
        (waiting,) = door.until(lambda: console.get(f"people/{ada}/sightings"))
        assert (waiting["kind"], waiting["pending"]) == ("key", True)

        console.call("POST", f"sightings/{waiting['id']}/approve")
        door.sync()
        assert door.come() == ["face"]

        console.call("POST", f"people/{ada}/pin", {})
        door.sync()
        assert door.come() == ["unknown"]


def test_enrolling_at_the_door(console, tmp_path, pins):
    ada, owner = console.add("Ada"), console.browser()
    pin = console.call("POST", f"people/{ada}/pin", {})["pin"]
    with Front(console, tmp_path / "front") as door:
        console.call("POST", f"people/{ada}/door-enrolment")
        door.until(lambda: console.get(f"people/{ada}/door-enrolment")["ready"])
        assert door.type(pin) == ["pin"]
        door.show(film())
        door.until(lambda: console.get(f"people/{ada}")["pending"])
        assert [each.code for each in door.events("granted")] == ["pin"]

        door.until(lambda: "not yet been compared" not in owner.page(f"/people/{ada}"))
        owner.form(f"/people/{ada}", f"/people/{ada}/pending").save(answer="approve")
        door.sync()
        assert door.come() == ["face"]
