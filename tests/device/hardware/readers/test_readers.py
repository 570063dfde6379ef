"""A door with no console, as a process, with virtual readers."""

import fcntl
import threading
import time
from contextlib import closing
from functools import partial

import cv2
import numpy as np
import pytest

from consoles import ADA, BEN, DoorProcess, traces
from doors import SteppedDoor, frames_of, history, lock_settings
from facevote import Recognizer
from facevote.media.videos import read_frames
from facevote_device.hardware.readers import keyboard
from facevote_models.errors import FacevoteError
from readers import KEY, Keyboard, Peripheral, wiegand
from support import lines, refusal, run, wait_until


@pytest.fixture
def folder(tmp_path, model):
    (folder := tmp_path / "door").mkdir()
    (folder / "model.onnx").write_bytes(model.read_bytes())
    return folder


@pytest.fixture
def pad(tmp_path):
    with closing(Keyboard(tmp_path / "pad", "keypad")) as plugged:
        yield plugged


@pytest.fixture
def cards(tmp_path):
    with closing(Keyboard(tmp_path / "cards", "cards")) as plugged:
        yield plugged


def give(door, *arguments, stdin=None):
    """Runs a command, and waits until the door has taken it in."""
    count = len(door.events("reloaded"))
    printed = run(*arguments, "--config", door.config, stdin=stdin).stdout.strip()
    wait_until(lambda: door.events("reloaded")[count:])
    return printed


@pytest.mark.slow
def test_pins_and_cards(folder, pad, cards):
    with DoorProcess(folder, lock_settings() + pad.settings + cards.settings) as door:
        config = "--config", door.config
        assert 'did you mean "s12"' in refusal("pin", "s122", *config)
        pin, duress = give(door, "pin", "S12"), give(door, "pin", "s12", "--duress")
        give(door, "card", "Zoë", "00:a1:b2:c3", "--no-face")
        assert "is in the model" in refusal("pin", "s12", "--no-face", *config)
        assert "someone else" in refusal("card", "s05", "A1B2C3", *config)
        assert door.after(pad.type, f"9*{pin}0<#") == ("s12", "pin")
        assert (
            door.after(cards.type, "A1B2C3#")
            == door.after(cards.type, "0A1B2C3")
            == ("Zoë", "card")
        )
        assert door.after(cards.type, f"{pin}#") == "unknown-card"
        assert door.after(pad.type, f"{duress}#") == ("s12", "pin")
        assert [(x["code"], x["person"]) for x in door.events("alarm")] == [("duress", "s12")]
        assert (
            len({each["reason"] for each in door.events("granted") if each["code"] == "pin"}) == 1
        )

        door.config.write_text(door.config.read_text() + '[people."Zoë"]\nexpires = 2020-01-01\n')
        give(door, "revoke", "s12")
        wait_until(
            lambda: any(
                "Zoë" in each["reason"].partition("lost")[2] for each in door.events("reloaded")
            )
        )
        assert [door.after(pad.type, f"{pin}#"), door.after(cards.type, "A1B2C3#")] == [
            "revoked",
            "expired",
        ]
        assert 'Zoë has a card with the label "A"' in run("check", *config).stdout
        assert traces(folder.parent, pin.encode(), duress.encode(), b"A1B2C3") == []


@pytest.mark.slow
def test_a_card_is_given_by_showing_it(folder, cards):
    with DoorProcess(folder, lock_settings() + cards.settings) as door:
        showing = threading.Timer(2.5, cards.type, ["0007654321#"])
        showing.start()
        assert "s05 now has" in run("card", "s05", "--config", door.config, stdin="y\n").stdout
        wait_until(lambda: door.after(cards.type, "7654321#") == ("s05", "card"), pause=0.3)
        give(door, "card", "s05", "--remove", "--label", "A")
        assert door.after(cards.type, "7654321#") == "unknown-card"


@pytest.mark.slow
def test_guessing_pauses_only_pins_and_outlives_a_kill(folder, pad, cards):
    with DoorProcess(folder, lock_settings() + pad.settings + cards.settings) as door:
        pin = give(door, "pin", "s12")
        give(door, "card", "s05", "4242")
        assert [door.after(pad.type, f"{n}#") for n in range(6)] == ["wrong-pin"] * 5 + [
            "pin-paused"
        ]
        assert [each["code"] for each in door.events("alarm")] == ["pin-guessing"]
        door.kill()
        assert door.start().after(pad.type, f"{pin}#") == "pin-paused"
        assert [door.after(cards.type, "4242#"), door.visit(ADA)] == [("s05", "card"), "s12"]
        run("pin", "--clear-pause", "--config", door.config)
        assert door.after(pad.type, f"{pin}#") == ("s12", "pin")


@pytest.mark.slow
def test_an_unplugged_reader_is_a_fault_and_mends_itself(folder, pad, tmp_path):
    with DoorProcess(folder, lock_settings() + pad.settings) as door:
        pin = give(door, "pin", "s12")
        pad.close()
        assert "unplugged" in wait_until(lambda: door.events("fault"))[0]["reason"]
        checks = lines(
            "doctor", door.model, "--config", door.config, "--frame", tmp_path / "aim.jpg", status=1
        )
        assert ("reader", "fail") in [(each["name"], each["status"]) for each in checks]
        assert door.visit(ADA) == "s12"
        pad.plug()
        wait_until(lambda: door.events("recovered"))
        assert door.after(pad.type, f"{pin}#") == ("s12", "pin")


def test_a_real_device_is_grabbed_or_not_used(monkeypatch):
    with pytest.raises(FacevoteError, match="no input device"):
        keyboard.Keyboard("/dev/null", is_keypad=True)
    calls = []
    monkeypatch.setattr(fcntl, "ioctl", lambda _, *arguments: calls.append(arguments))
    keyboard.Keyboard("/dev/null", is_keypad=True).close()
    assert calls == [(1 << 30 | 4 << 16 | ord("E") << 8 | 0x90, 1)]  # _IOW('E', 0x90, int)


def test_face_and_pin_in_either_order(folder, pad, pins):
    def outcome_of(act, given):
        count = len(door.events("granted", "denied"))
        act(given)
        (event,) = wait_until(lambda: door.events("granted", "denied")[count:])
        return event.person, event.code

    def type_first(pin):
        pad.type(f"{pin}#")
        wait_until(lambda: door.core.gate.factors.awaited)

    config, model = folder / "door.toml", folder / "model.onnx"
    config.write_text(lock_settings() + pad.settings + '[modes]\nface_and_pin = ["always"]\n')
    ada, ben = (run("pin", name, "--config", config).stdout.strip() for name in ("s12", "s05"))
    with SteppedDoor(model, config) as door:
        door.show(frames_of((6, ADA)))
        assert outcome_of(pad.type, f"{ben}#") == ("s12", "wrong-pin")
        assert outcome_of(pad.type, f"{ada}#") == ("s12", "face-pin")
        door.show(frames_of((3,)), interval=1)
        type_first(ben)
        assert outcome_of(door.show, frames_of((6, BEN))) == ("s05", "face-pin")
        assert len(door.events("granted")) == 2
        door.show(frames_of((10, BEN)))
        type_first(ben)  # he has not left, and his PIN brings another look
        assert outcome_of(door.show, frames_of((6, BEN))) == ("s05", "face-pin")
    config.write_text(lock_settings() + '[modes]\ncard_and_pin = ["Sun"]\n')
    assert "needs a keypad" in refusal("check", "--config", config)


@pytest.mark.slow
def test_osdp_from_a_new_reader_to_a_grant(folder, tmp_path):
    with closing(reader := Peripheral(tmp_path / "bus", key=None)):
        modes = '[modes]\ncard_and_pin = ["always"]\n'
        with DoorProcess(folder, lock_settings() + reader.settings + modes) as door:
            pin = give(door, "pin", "s12")
            give(door, "card", "s12", "0001234567")
            reader.swipe("1234567")
            reader.type(f"{pin}#")
            assert "does not answer" in wait_until(lambda: door.events("fault"))[0]["reason"]
            door.stop()
            assert (
                "secure channel works"
                in run("secure-reader", "osdp", "--config", door.config).stdout
            )
            reader.swipe("1234567")  # while nobody listens
            reader.type(f"{pin}#")
            door.start()
            time.sleep(3)
            assert door.events("granted", "denied") == []

            reader.wire.carried.clear()
            reader.swipe("1234567")
            wait_until(lambda: reader.signs)
            assert door.after(reader.type, f"{pin}#") == ("s12", "card-pin")
            wait_until(lambda: len(reader.signs) == 2)
            assert door.after(reader.swipe, "7654321") == "unknown-card"
            wait_until(lambda: reader.signs == [("Amber", 2), ("Green", 1), ("Red", 1)])
            assert pin.encode() not in reader.wire.carried
            assert KEY not in door.output.read_text()


@pytest.mark.slow
def test_an_osdp_reader_that_comes_back(folder, tmp_path):
    reader = Peripheral(tmp_path / "bus")
    with DoorProcess(folder, lock_settings() + reader.settings) as door:
        give(door, "card", "s12", "1234567")
        time.sleep(1)
        reader.close()
        wait_until(lambda: door.events("fault"))
        with closing(Peripheral(tmp_path / "bus")) as reader:
            wait_until(lambda: door.events("recovered"))
            assert door.after(reader.swipe, "1234567") == ("s12", "card")


@pytest.mark.slow
def test_a_wiegand_keypad_and_cards_of_each_length_open_the_door(folder, tmp_path):
    with closing(reader := Peripheral(tmp_path / "bus", baud=9600)):
        with DoorProcess(folder, lock_settings() + reader.settings) as door:
            give(door, "pin", "s12", "--choose", stdin="29471608\n" * 2)
            numbers = {26: "2773383", 34: "2319518963", 37: "9100234567"}
            for number in numbers.values():
                give(door, "card", "s05", number)
            wait_until(lambda: door.events("granted") or reader.swipe(2773383), pause=1.5)
            for bits in (4, 8):
                type_keys = partial(reader.type_wiegand, bits=bits)
                assert door.after(type_keys, "5*29471608#") == ("s12", "pin")
            for bits, number in numbers.items():
                assert door.after(partial(reader.swipe, bits=bits), number) == ("s05", "card")
            assert door.events("denied") == []
            assert door.after(reader.send_bits, "0" + wiegand(2773383, 26)[1:]) == ("s05", "card")

        reader.report(tamper=1)
        arguments = door.model, "--config", door.config, "--frame", tmp_path / "aim.jpg"
        (check,) = (x for x in lines("doctor", *arguments, status=1) if x["name"] == "reader")
        assert check["status"] == "fail" and "has been opened" in str(check)


@pytest.mark.parametrize(
    ("before", "more", "outcome"),
    [
        ("infrared", "", "face-pin"),
        ("infrared", "infrared_with_pin = false\n", "no-colour"),
        ("infrared", 'face_and_card = ["always"]\n', "no-colour"),
        ("day", "", "no-colour"),
    ],
)
def test_a_pin_makes_up_for_infrared_but_not_for_a_grey_picture_by_day(
    data, webcam_model, pad, pins, tmp_path, before, more, outcome
):
    lock = '[lock]\npin = 17\nunlocks_on = "high"\n[log]\npath = "log"\n'
    lock += "[recognition]\nrequire_turn = false\n"  # nobody turns in these clips
    (config := tmp_path / "door.toml").write_text(
        f'{lock}{pad.settings}[modes]\nface_and_pin = ["always"]\n{more}'
    )
    pin = run("pin", "p04", "--config", config, "--model", webcam_model).stdout.strip()
    day, night = (
        [x.pixels for x in read_frames(data.parent / f"cases/door/{name}.mp4")]
        for name in ("arrival", "night")
    )
    finder = Recognizer.load(webcam_model).finder
    arrives = next(at for at, pixels in enumerate(night) if finder.find(pixels))
    empty, random = (day if before == "day" else night)[0], np.random.default_rng(0)
    with SteppedDoor(webcam_model, config) as door:
        door.show(
            cv2.add(empty, random.integers(0, 3, empty.shape[:2], np.uint8)[..., None].repeat(3, 2))
            for _ in range(40)
        )
        door.show(night[arrives:])
        pad.type(f"{pin}#")
        event = wait_until(lambda: door.events("granted", "denied"))[0]
        time.sleep(0.3)
    assert (event.person, event.code) == ("p04", outcome)
    assert history(pins.pin(17)).count(True) == (outcome == "face-pin")
