"""A whole live door, with its real link, paired with a console in this process."""

import time
from contextlib import closing, contextmanager

from doors import HandClock, SteppedDoor, lock_settings
from facevote_device.sync import link
from in_process import InProcessConsole
from in_process_door import InProcessClient, InProcessDoor
from support import wait_until

SETTINGS = lock_settings(seconds=60) + '[log]\npath = "log.sqlite"\n'
SETTINGS += "[console]\nremote_unlock = true\n"


class ConsolesClock(HandClock):
    def __init__(self, true_time):
        super().__init__()
        self.offset = true_time.now - self.calendar()


class QuickClient(InProcessClient):
    """The console's clock stands still, so it would hold a poll for ever."""

    def __init__(self, pairing, device, statuses):
        super().__init__(pairing, device)
        self._statuses = statuses

    def wait(self, status, has, memory, hold=True, *more):
        time.sleep(0.03)
        reply = super().wait(status, has, memory, False, *more)
        self._statuses.append(status)
        return reply


class Site:
    """Ada has a face, a PIN and a duress PIN. Only `step` moves the door's main thread."""

    def __init__(self, console, folder, monkeypatch):
        self.console, self.ada = console, console.add("Ada", 12)
        console.add("Ben", 5)
        self.pin = console.call("POST", f"people/{self.ada}/pin", {})["pin"]
        self.duress = console.call("POST", f"people/{self.ada}/pin", {"duress": True})["pin"]
        self.device = InProcessDoor(console, folder, settings=SETTINGS)
        self.config, self.id = self.device.config, self.device.id
        self.statuses = []  # that the console has had from this run of the door
        monkeypatch.setattr(
            link, "ConsoleClient", lambda pairing: QuickClient(pairing, self.device, self.statuses)
        )

    @contextmanager
    def running(self):
        model, clock = self.device.folder / "model.onnx", ConsolesClock(self.console.time)
        self.statuses = []
        with SteppedDoor(model, self.config, clock) as self.door:
            self.step_until(lambda: self.statuses and self.statuses[-1].revision)
            yield self.door

    def step_until(self, condition):
        return wait_until(lambda: self.door.show([None], 0) or condition(), pause=0.03)


@contextmanager
def paired_site(folder, monkeypatch):
    with closing(InProcessConsole(folder / "site")) as console:
        yield Site(console, folder / "front", monkeypatch)
