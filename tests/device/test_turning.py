"""The whole door at its default settings. Every turn here is simulated from a still."""

import shutil
from contextlib import closing, contextmanager
from itertools import chain
from types import SimpleNamespace

import numpy as np
import pytest

from doors import (
    NO_TURN,
    TURN,
    SteppedDoor,
    broker,
    frames_of,
    history,
    renamed,
    rtsp_camera,
    rtsp_url,
    running_door,
    subscriber,
)
from facevote.recognizer import Recognizer
from facevote_access.signs import TURN_INSTRUCTION
from facevote_device.admin import erasing
from facevote_trainer.doorstep import cut_out, write_clip
from facevote_trainer.photos.orl import read_orl
from readers import Keyboard
from support import free_port, lines, parsed, run, wait_until

PIN = "40719583"
LOG = '[log]\npath = "log.sqlite"\n'
FACE_AND_PIN = '[modes]\nface_and_pin = ["always"]\n'
DECISIONS = "granted", "denied"
GRANTED, DID_NOT_TURN = ("granted", "face", "s12"), ("denied", "no-turn", "s12")


def empty(count=30):
    return frames_of((count,))


def still(count=10):
    return frames_of((count, 12))


def turning():
    return frames_of((TURN, 12), turns=True)


def paper():
    return cut_out(read_orl(12, 6), np.random.default_rng(0))


def outcomes(events):
    return [(x["event"], x["code"], x["person"]) for x in events if x["event"] in DECISIONS]


@pytest.fixture
def replay(model, config, tmp_path):
    def replay(visit, settings=""):
        config.write_text(LOG + settings)
        clip = write_clip(tmp_path / "clip.avi", chain(empty(), visit))
        done = run("door", model, "--source", clip, "--config", config, "--json")
        return parsed(done.stdout), done.stderr

    return replay


def test_a_member_is_asked_to_turn_and_let_in_once_they_have(replay):
    events, told = replay(chain(still(20), turning()))
    assert outcomes(events) == [GRANTED] and told == f"{TURN_INSTRUCTION}\n"
    assert [each["event"] for each in events] == [
        "started",
        "granted",
        "unlocked",
        "locked",
        "stopped",
    ]
    assert events[1]["frame"] > 30 + 20 + 10  # the turn begins there


@pytest.mark.parametrize("stays", [20, 120], ids=["leaves", "waits"])
def test_a_member_who_does_not_turn_is_named_and_is_no_spoof(replay, stays):
    events, told = replay(chain(still(stays), empty()))
    assert outcomes(events) == [DID_NOT_TURN] and told == f"{TURN_INSTRUCTION}\n"


def test_only_the_turn_stops_a_cut_out(replay):
    assert outcomes(replay(chain(paper(), paper(), paper()))[0]) == [DID_NOT_TURN]
    assert outcomes(replay(paper(), NO_TURN)[0]) == [GRANTED]


def test_a_stranger_who_turns_is_not_asked_to(replay):
    events, told = replay(frames_of((TURN, 27), turns=True))
    assert outcomes(events) == [("denied", "unknown", None)] and told == ""


@pytest.mark.needs("mosquitto", "mediamtx", "ffmpeg")
@pytest.mark.slow
def test_a_live_door_asks_for_a_turn_and_opens_for_it_but_not_for_a_cut_out(
    deep_model, config, pins, tmp_path
):
    camera, mqtt = free_port(), free_port()
    config.write_text(
        f'{LOG}[lock]\npin = 17\nunlocks_on = "high"\nseconds = 1\n[indicator]\npin = 23\n'
        f'[mqtt]\nhost = "127.0.0.1"\nport = {mqtt}\ntls = false\ndoor = "front"\n'
    )
    relay, indicator = pins.pin(17), pins.pin(23)
    # The first stretch leaves time to connect and to learn the scene.
    frames = chain(empty(100), paper(), empty(), still(), turning())

    def prompts():
        return [payload for topic, payload in client.heard if topic == "facevote/front/turn"]

    with (
        broker(tmp_path, mqtt),
        subscriber(mqtt) as client,
        rtsp_camera(tmp_path, camera, write_clip(tmp_path / "clip.avi", frames)),
        running_door(deep_model, config, rtsp_url(camera)) as door,
    ):
        wait_until(lambda: "ON" in prompts() and indicator.state)
        assert door.events(*DECISIONS) == []
        refusal = door.wait_for("denied")
        assert (refusal.code, refusal.person, history(relay)) == ("no-turn", "s12", [False])
        assert door.wait_for("granted").person == "s12"
        wait_until(lambda: history(relay) == [False, True, False])
        assert prompts()[-4:] == ["ON", "OFF", "ON", "OFF"]
        assert len(door.events(*DECISIONS)) == 2


class Visit:
    """A live door that knows its scene, with a keypad. Its clock moves only with the frames."""

    def __init__(self, door, keypad, config, is_grey):
        self.door, self._keypad, self._config, self._is_grey = door, keypad, config, is_grey
        self._gate = door.core.gate

    @property
    def is_asking(self):
        return self._gate.is_asking_for_turn()

    @property
    def wants(self):
        return (waiting := self._gate.factors.awaited) and waiting.decision.wants

    def show(self, frames):
        self.door.show(frame[..., [1, 1, 1]] if self._is_grey else frame for frame in frames)

    def arrive(self):
        self.show(still())
        assert self.is_asking

    def type_pin(self):
        grants, wants = len(self.door.events("granted")), self.wants
        self._keypad.type(f"{PIN}#")
        wait_until(lambda: self.door.events("granted")[grants:] or self.wants not in (wants, None))

    def end(self):
        """Return what was decided, once the visitor has left and every wait is over."""
        self.show(empty(20))
        self.door.clock.now += 20
        self.show(empty(2))
        assert not self.is_asking
        self.door.door.close()
        return outcomes(lines("log", "--config", self._config))


@pytest.fixture
def own_model(model, tmp_path):
    return shutil.copy(model, tmp_path / "model.onnx")


@pytest.fixture
def visiting(own_model, config, tmp_path):
    @contextmanager
    def visiting(settings="", model=own_model, is_grey=False):
        with closing(Keyboard(tmp_path / "keypad", "keypad")) as keypad:
            config.write_text(LOG + keypad.settings + settings)
            whom = "s12", "--config", config, "--model", model
            run("pin", *whom, "--choose", stdin=f"{PIN}\n" * 2)
            with SteppedDoor(model, config) as door:
                visit = Visit(door, keypad, config, is_grey)
                visit.show(empty())
                yield visit

    return visiting


@pytest.mark.parametrize("stays", [5, 100], ids=["goes in", "lingers"])
def test_a_member_who_is_waited_for_may_use_a_pin_instead(visiting, stays):
    with visiting() as visit:
        visit.arrive()
        visit.type_pin()
        assert not visit.is_asking
        visit.show(still(stays))
        assert visit.end() == [("granted", "pin", "s12")]


def test_a_face_and_then_a_pin(visiting):
    with visiting(FACE_AND_PIN) as visit:
        visit.arrive()
        assert visit.wants is None
        visit.show(turning())
        assert visit.wants == "pin" and not visit.is_asking
        visit.type_pin()
        assert visit.end() == [("granted", "face-pin", "s12")]


@pytest.mark.parametrize("is_asked_first", [False, True])
def test_a_pin_and_then_a_face(visiting, is_asked_first):
    with visiting(FACE_AND_PIN) as visit:
        if is_asked_first:
            visit.arrive()
        visit.type_pin()
        visit.arrive()
        assert visit.wants == "face"
        visit.show(turning())
        assert visit.end() == [("granted", "face-pin", "s12")]


def test_a_pin_and_a_cut_out_are_not_two_factors(visiting):
    with visiting(FACE_AND_PIN) as visit:
        visit.type_pin()
        visit.show(paper())
        assert visit.end() == [DID_NOT_TURN, ("denied", "second-factor", "s12")]


def test_a_revoked_member_is_refused_at_once_and_not_asked(replay):
    events, told = replay(still(5), '[access]\nrevoked = ["s12"]')
    assert outcomes(events) == [("denied", "revoked", "s12")] and told == ""
    assert events[1]["frame"] < 34


@pytest.mark.parametrize(
    ("edit", "visitor", "outcome"),
    [
        ("[people.s05]\nhours = []", turning, GRANTED),
        ("[people.s05]\nhours = []", still, DID_NOT_TURN),
        ('[access]\nrevoked = ["s12"]', turning, ("denied", "revoked", "s12")),
        ("[access", turning, ("denied", "rules-in-doubt", "s12")),
        (NO_TURN, still, GRANTED),
    ],
)
def test_a_reload_while_a_turn_is_awaited(visiting, config, edit, visitor, outcome):
    with visiting() as visit:
        visit.arrive()
        good = config.read_text()
        config.write_text(good + edit)
        visit.door.reload()
        visit.show(visitor())
        config.write_text(good)
        assert visit.end() == [outcome]


def test_a_rename_while_a_turn_is_awaited(visiting, model, own_model):
    with visiting() as visit:
        visit.arrive()
        renamed(model, own_model, s12="Ada")
        visit.door.reload(model=True)
        visit.show(turning())
        assert visit.end() == [("granted", "face", "Ada")]


@pytest.mark.parametrize("visitor", [turning, still, empty])
def test_an_erasure_while_a_turn_is_awaited(
    visiting, model, own_model, config, tmp_path, monkeypatch, visitor
):
    smaller = renamed(model, tmp_path / "smaller.onnx", s12=None)

    def let_the_door_reload(_):
        visit.door.reload(model=True)
        wait_until(lambda: lines("log", "--config", config, "--event", "reloaded"))

    with visiting() as visit, smaller.open("rb") as data:
        visit.arrive()
        monkeypatch.setattr(erasing, "time", SimpleNamespace(sleep=let_the_door_reload))
        erasing.erase("s12", data, Recognizer.load(smaller).checksum, own_model, config)
        visit.show(visitor())
        assert [each for each in visit.end() if each[0] == "granted"] == []
    assert b"s12" not in b"".join(path.read_bytes() for path in tmp_path.glob("log.sqlite*"))


@pytest.mark.parametrize(
    ("infrared_face", "visitor", "outcome"),
    [
        ("true", turning, GRANTED),
        ("true", paper, DID_NOT_TURN),
        ("false", turning, ("denied", "second-factor", "s12")),
    ],
)
def test_grey_frames(visiting, deep_model, infrared_face, visitor, outcome):
    with visiting(f"[modes]\ninfrared_face = {infrared_face}", deep_model, is_grey=True) as visit:
        visit.show(visitor())
        assert visit.end() == [outcome]


def test_grey_frames_that_cannot_count_ask_for_no_turn(visiting, deep_model):
    with visiting("[modes]\ninfrared_with_pin = false", deep_model, is_grey=True) as visit:
        visit.show(still())
        assert not visit.is_asking
        visit.show(turning())
        assert visit.end() == [("denied", "no-colour", "s12")]


@pytest.mark.parametrize(
    ("visitor", "granted"), [(turning, [("granted", "face-pin", "s12")]), (paper, [])]
)
def test_grey_frames_with_a_pin(visiting, deep_model, visitor, granted):
    with visiting(FACE_AND_PIN, deep_model, is_grey=True) as visit:
        visit.show(visitor())
        visit.type_pin()
        assert [each for each in visit.end() if each[0] == "granted"] == granted
