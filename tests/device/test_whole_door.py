"""The whole door, through any order of faces, edits, restarts and faults."""

import json
import signal
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from datetime import timedelta
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from paho.mqtt.publish import single

from doors import (
    HandClock,
    SteppedDoor,
    broker,
    frames_of,
    history,
    lock_settings,
    renamed,
    visit_of,
)
from facevote_device.audit import journal
from facevote_device.audit.schema import LogError
from facevote_device.audit.writer import LogWriter
from facevote_device.rules import reloading
from facevote_models.private import write_private
from readers import Keyboard
from support import free_port, lines, run, wait_until

pytestmark = pytest.mark.slow

EMPTY = list(frames_of((2,)))
SECONDS = 30  # longer than any step takes, so that only the test's clock ends an unlock
# What each text means: whom it refuses, or None if it is faulty.
EDITS = {
    "": set(),
    '[access]\nrevoked = ["s12"]': {12},
    "[people.s05]\nexpires = 2040-01-01": {5},
    '[access]\nrevoked = ["s122"]': None,
    '[access]\nhours = ["9:00-5:00"]': None,
    "[access": None,
}
PEOPLE = st.sampled_from([12, 5, 12, 27])
MODES = st.sampled_from(["", "", "face_and_pin", "face_and_card", "card_and_pin"])
DISKS = st.sampled_from(["good", "full", "slow"])
PINS, CARDS = {12: "40719583", 5: "86203947", 27: "1"}, {12: "1212", 5: "5050", 27: "2727"}
FACTORS = st.lists(
    st.tuples(st.sampled_from(["face", "pin", "card"]), PEOPLE), min_size=1, max_size=3
)


class WholeDoor(RuleBasedStateMachine):
    def __init__(self, models, disk, seen):
        """`models` are the bytes of one with s12 and one without."""
        super().__init__()
        self.parts, self.server, self.disk, self.seen = ExitStack(), None, disk, seen
        self.folder = Path(self.parts.enter_context(tempfile.TemporaryDirectory()))
        self.models, self.model = models, self.folder / "model.onnx"
        write_private(self.model, models["with"])
        self.config, self.port = self.folder / "door.toml", free_port()
        self.pins = Device.pin_factory = MockFactory()
        self.pins.reset()
        self.relay, self.clock, self.heard, self.lost_logs = self.pins.pin(17), HandClock(), [], []
        self.revoked, self.left, self.opened_at, self.disk["state"] = set(), set(), 0, "good"
        self.mode, self.pad, self.cards = (
            "",
            *(
                self.parts.enter_context(closing(Keyboard(self.folder / x, x)))
                for x in ("keypad", "cards")
            ),
        )
        self.write("")
        for person in (12, 5):
            whom = f"s{person:02}", "--config", self.config, "--model", self.model
            run("pin", *whom, "--choose", stdin=f"{PINS[person]}\n" * 2)
            run("card", *whom, CARDS[person])
        self.change_broker("start")
        self.door = SteppedDoor(self.model, self.config, self.clock)

    def write(self, text):
        self.refused = EDITS[text]
        modes = f'[modes]\n{self.mode} = ["always"]\n' if self.mode else ""
        self.config.write_text(
            f'{lock_settings(seconds=SECONDS)}[exit_button]\npin = 27\n[log]\npath = "log"\n'
            f'[mqtt]\nhost = "127.0.0.1"\nport = {self.port}\ndoor = "a"\ntls = false\n'
            f"remote_unlock = true\n{self.pad.settings}{self.cards.settings}"
            f"{modes}{text}"
        )

    @property
    def journal(self):
        return self.door.core.reporter.journal

    def is_allowed(self, person):
        barred = {27, *(self.refused or ()), *self.revoked, *self.left}
        return self.refused is not None and person not in barred

    @rule(steps=FACTORS)
    def people_come(self, steps):
        """It opens when, and only when, one allowed person has shown all that the mode needs."""
        self.pass_time(400)  # so that no pause is running, and no first factor waits
        needed, shown = set(self.mode.split("_and_")) - {""}, set()
        for kind, person in steps:
            if (kind, person) in shown:
                continue
            first = {who for what, who in shown if what != "pin" and self.is_allowed(who)}
            is_heard = kind != "pin" or not first or person in first
            shown |= {(kind, person)} if is_heard else set()
            own = {what for what, who in shown if who == person}
            is_enough = is_heard and self.is_allowed(person) and needed <= own
            outcome, self.opened_at = self.present(kind, person), self.clock.now
            self.seen.add(outcome.code)
            assert (outcome.kind == "granted") == bool(self.relay.state)
            assert is_enough == (outcome.kind == "granted" or outcome.code == "log")
            if is_enough:
                return

    def present(self, kind, person):
        """The outcome, or for a first factor the refusal that waits."""
        factors = self.door.core.gate.factors
        count, waiting = len(self.outcomes()), factors.awaited
        if kind == "face":
            self.door.show(visit_of(person))
            self.door.show(EMPTY, interval=1)
        else:
            reader, keys = (self.pad, PINS) if kind == "pin" else (self.cards, CARDS)
            reader.type(f"{keys[person]}#")
        wait_until(lambda: self.outcomes()[count:] or factors.awaited not in (waiting, None))
        return self.outcomes()[-1] if self.outcomes()[count:] else factors.awaited.decision.event

    def outcomes(self):
        """Less those that come late: of a first factor, and of a remote command."""
        late = ("log", None), ("clock-not-set", None)
        events = self.door.events("granted", "denied")
        return [x for x in events if x.code != "second-factor" and (x.code, x.person) not in late]

    @rule(text=st.sampled_from(list(EDITS)), mode=MODES, restarts=st.booleans(), steps=FACTORS)
    def edit(self, text, mode, restarts, steps):
        self.mode = mode
        self.write(text)
        self.restart() if restarts else self.door.reload()
        self.people_come(steps)

    @rule(mode=MODES.filter(bool), person=PEOPLE, is_reversed=st.booleans(), disk=DISKS)
    def someone_shows_both(self, mode, person, is_reversed, disk):
        self.change_disk(disk)
        steps = [(kind, person) for kind in mode.split("_and_")]
        self.edit("", mode, False, steps[:: -1 if is_reversed else 1])

    @rule()
    def revoke_or_undo(self):
        undo = ["--undo"] if self.revoked else []
        run("revoke", "s12", "--config", self.config, *undo)
        self.revoked ^= {12}
        self.door.reload()

    @rule()
    def change_model(self):
        self.left ^= {12}
        write_private(self.model, self.models["without" if self.left else "with"])
        self.door.reload(model=True)

    @rule()
    def restart(self):
        self.stop()
        self.door = SteppedDoor(self.model, self.config, self.clock)

    def stop(self):
        self.disk["state"] = "good"  # what waits in memory at a stop is lost
        self.door.door.close()
        self.heard += self.door.records
        assert not self.relay.state

    @rule()
    def press_exit(self):
        count, self.opened_at = len(self.door.events("exit")), self.clock.now
        self.pins.pin(27).drive_low()
        self.door.wait_for("exit", count=count + 1)
        wait_until(lambda: self.relay.state)
        self.pins.pin(27).drive_high()
        time.sleep(0.15)

    @rule(command=st.sampled_from(["UNLOCK", "UNLOCK", "LOCK"]))
    def send_command(self, command):
        self.pass_time(1)
        payload = json.dumps({"command": command, "time": self.clock.calendar().timestamp()})
        if self.server and not self.is_stalled:
            single("facevote/a/command", payload, 1, hostname="127.0.0.1", port=self.port)
            time.sleep(0.1)

    @rule(how=st.sampled_from(["start", "stall", "kill"]))
    def change_broker(self, how):
        self.is_stalled = how == "stall"
        if self.server and how == "kill":
            self.server.kill()
            self.server.wait()
            self.server = None
        elif self.server:
            self.server.send_signal(signal.SIGSTOP if self.is_stalled else signal.SIGCONT)
        elif how == "start":
            self.server = self.parts.enter_context(broker(self.folder, self.port))

    @rule(state=DISKS)
    def change_disk(self, state):
        # A late grant is taken back in the log, which cannot be done in a file that has gone.
        wait_until(lambda: self.disk["state"] == "full" or not self.journal.owes_correction)
        self.disk["state"] = state

    @rule()
    def move_the_log_away(self):
        with suppress(FileNotFoundError), self.disk["idle"]:
            self.lost_logs.append(
                (self.folder / "log").rename(self.folder / f"{len(self.lost_logs)}")
            )

    @rule(days=st.sampled_from([0, 4000, -40_000]))
    def set_the_clock(self, days):
        self.clock.offset = timedelta(days)

    @rule(seconds=st.sampled_from([1, SECONDS]))
    def pass_time(self, seconds):
        self.door.show(EMPTY, seconds / 2)

    @invariant()
    def the_lock_shuts_on_time(self):
        if self.door.events("remote") != getattr(self, "remotes", None):
            self.remotes, self.opened_at = self.door.events("remote"), self.clock.now
        assert not self.relay.state or self.clock.now - self.opened_at < SECONDS

    def teardown(self):
        with self.parts:
            self.stop()
            logs = [*self.lost_logs, self.folder / "log"]
            logged = [(each["event"], each["code"]) for log in logs for each in lines("log", log)]
        heard = [(each.event.kind, each.event.code) for each in self.heard]
        causes, acts = ("granted", "remote", "exit"), ("unlocked", "locked")
        story = [each for each in heard if each[0] in causes + acts]
        assert sorted(story) == sorted(each for each in logged if each[0] in causes + acts)
        is_open = False
        for (kind, code), (next_kind, next_code) in pairwise([("", ""), *story, ("", "")]):
            is_open = kind == "unlocked" or (is_open and kind != "locked")
            if next_kind == "unlocked" or (kind in causes and not is_open):
                assert kind in causes and (next_kind, next_code) == ("unlocked", code)
        assert history(self.relay).count(True) == [kind for kind, _ in story].count("unlocked")
        self.seen.update(kind for kind, _ in story)

    close = teardown


@pytest.mark.needs("mosquitto")
def test_each_unlock_has_a_logged_cause_and_each_grant_an_unlock(
    model, pins, monkeypatch, tmp_path
):
    disk, seen = {"idle": threading.Lock()}, set()
    put, write_all = LogWriter.put, journal.Journal._write_all

    def faulty_put(writer, record, *rest):
        if disk["state"] == "full":
            raise LogError("the disk is full")
        row = put(writer, record, *rest)
        time.sleep(0.4 * (disk["state"] == "slow" and record.event.kind in ("granted", "remote")))
        return row

    def between_moves(journal):
        with disk["idle"]:
            write_all(journal)

    @lru_cache(2)
    def load_once(path, _content, load=reloading.load_model):
        return load(path)

    smaller = renamed(model, tmp_path / "smaller.onnx", s12=None)
    models = {"with": model.read_bytes(), "without": smaller.read_bytes()}
    monkeypatch.setattr(reloading, "load_model", lambda path: load_once(path, path.read_bytes()))
    monkeypatch.setattr(LogWriter, "put", faulty_put)
    monkeypatch.setattr(journal.Journal, "_write_all", between_moves)
    monkeypatch.setattr(journal, "COMMIT_TIMEOUT", 0.3)
    with closing(WholeDoor(models, disk, seen)) as door:  # chance alone may miss a way in
        for step in (("face", 12), ("pin", 12), ("card", 12), ("pin", 27)):
            door.people_come([step])
        for mode in ("face_and_pin", "face_and_card", "card_and_pin"):
            door.someone_shows_both(mode, 12, False, "good")
    options = settings(
        max_examples=20,
        stateful_step_count=40,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(lambda: WholeDoor(models, disk, seen), settings=options)
    assert seen >= {"granted", "exit", "remote", "revoked", "rules-in-doubt", "unknown", "log"}
    assert seen >= {"face", "pin", "card", "face-pin", "face-card", "card-pin", "wrong-pin"}
