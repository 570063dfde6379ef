"""A paired door with its real gate, log and relay on mock pins, moved by hand and by no thread."""

import sqlite3
from contextlib import ExitStack, closing
from datetime import timedelta
from queue import SimpleQueue

from gpiozero.pins.mock import MockFactory

from facevote_device.app.core import Core
from facevote_device.app.updates import Updater
from facevote_device.app.wiring import LogPart, Wiring
from facevote_device.gate.console_wait import WAIT
from facevote_device.gate.current_rules import CurrentRules
from facevote_device.gate.reporter import Reporter
from facevote_device.hardware.fire import SETTLES
from facevote_device.state.counters import Remembered
from facevote_device.state.endings import EndingsFile
from facevote_device.state.folder import DoorState
from facevote_device.sync.link import Link
from facevote_device.vision.scene.memory import Scene
from in_process_door import SETTINGS, InProcessDoor
from support import wait_until

LOCK, BUTTON, CONTACT, FIRE, INDICATOR = 17, 27, 22, 26, 23
WIRED = f"""{SETTINGS}
[exit_button]
pin = {BUTTON}
[contact]
pin = {CONTACT}
closed = "high"
[fire]
pin = {FIRE}
[indicator]
pin = {INDICATOR}
[log]
path = "door.sqlite"
"""


class Wires:
    """Mock pins. An input that is claimed again has the level of its pull until `settle`."""

    def __init__(self):
        self._factory, self._held_low = MockFactory(), set()

    def __call__(self, number):
        pin = self._factory.pin(number)
        if pin.function == "input" and pin.pull == "up":
            pin.input_with_pull = lambda _: self._claim(pin)
        return pin

    def _claim(self, pin):
        if not pin.state:
            self._held_low.add(pin)
        pin.drive_high()

    def settle(self):
        while self._held_low:
            self._held_low.pop().drive_low()


class StandingDoor(InProcessDoor):
    """It runs from the first `sync` that finds a model. It must be closed."""

    def __init__(self, console, folder, name="Front door", settings=WIRED, id=None):
        self.pins, self.core, self._running = Wires(), None, ExitStack()
        self.events = []  # as its listeners would hear them
        super().__init__(console, folder, name, settings, id)

    def close(self):
        self._running.close()
        self.core = None

    def start_again(self):
        """Start as the program does: on the stored rules, and before the console has answered."""
        self.close()
        return super().restart().reload()

    def restart(self):
        """Start again, and hear from the console or else wait for it in vain."""
        if not self.start_again().core:
            return self
        return self.skip(WAIT) if self.is_cut_off else self.sync()

    def skip(self, seconds):
        """Let time pass on the door's steady clock alone, so that a start takes no test's time."""
        steady = self.clock.seconds
        self.clock.seconds = lambda: steady() + seconds
        return self.step()

    def sync(self, **facts):
        super().sync(**facts).reload()
        for command in self.commands:
            self.obey(command)
        if self.core and self.syncer.is_heard and not self.core.standing.console_wait.is_over:
            self.core.standing.console_wait.end()
            return self.step().sync(**facts)  # its next poll says that it has started
        return self

    def obey(self, command, age=0):
        unused = dict.fromkeys(("status", "log", "view", "pictures", "unknown_key", "forgive"))
        Link(None, None, self.core.gate, self.clock, **unused)._obey(self.syncer, command, age)
        return self.step()

    def reload(self):
        """Hand the door's files to its main thread, as its watcher would."""
        if setup := self.setup:
            if self.core:
                self._updates.put(setup)
            else:
                self._start(setup)
        return self.step()

    def _start(self, setup):
        self._updates, state = SimpleQueue(), DoorState(self.config)
        rules = CurrentRules(setup, self._updates)
        reporter = Reporter(rules, self.clock)
        reporter.listeners.send = lambda record: self.events.append(record.event)
        self._running.enter_context(closing(reporter.journal))
        counters = Remembered(state, self.clock.seconds(), is_replay=False)
        scene, endings = Scene({}, keep=lambda _: None), EndingsFile(state, reporter.report)
        self.core = core = Core(rules, reporter, self.clock, self.pins, scene, counters, endings)
        self._running.enter_context(closing(core.doorway))
        parts = [core.doorway.lease, core.doorway, LogPart(reporter, state, self.clock)]
        self._updater = Updater(core, Wiring(parts))
        self._updater.begin(None)
        core.standing.console_wait.begin()
        self.step().pins.settle()
        core.doorway.poll()
        self.skip(SETTLES)

    def _status(self, facts):
        opening = self.core.gate.open_state() if self.core else None
        return super()._status({"opening": opening} | facts)

    def step(self):
        """Do what the doorway's thread and the main thread each do once."""
        if self.core:
            self._updater.apply_waiting()
            # The relay's own timer goes by real time, which must not count on a busy machine.
            self.core.doorway._parts.timed_lock.lock._expire = lambda: None
            self.core.doorway.poll()
            self.core.standing.renew()
            self.core.doorway.check()
        return self

    def wait(self, **how_long):
        """Let time pass. The door sees only the last seconds, as if it had stalled until then."""
        seconds = int(timedelta(**how_long).total_seconds())
        for leap in (max(seconds - 8, 0), *[1] * min(seconds, 8)):
            self.console.time.advance(seconds=leap)
            self.step()
        return self

    def set_input(self, number, is_active):
        pin = self.pins(number)
        pin.drive_low() if is_active else pin.drive_high()
        self.core.doorway.poll()  # a change counts once two reads agree
        return self.step()

    def offer(self, kind, text, **more):
        """Show a key, and wait until the unlock that it may give is over."""
        self.core.gate.offer(kind, text, **more)
        return self.step().wait(seconds=6)

    @property
    def is_unlocked(self):
        return bool(self.pins(LOCK).state)

    @property
    def open_state(self):
        return self.core.gate.open_state()

    def last(self, *kinds):
        return next(each for each in reversed(self.events) if each.kind in kinds)

    def logged(self, *kinds):
        """Return the kinds and codes in the log's file, once nothing waits to be written."""
        wait_until(lambda: not self.core.reporter.journal._waiting, pause=0.002)
        with closing(sqlite3.connect(self.log, 20)) as db:
            rows = db.execute("SELECT event, code FROM events ORDER BY id").fetchall()
        return [row for row in rows if row[0] in kinds]
