"""The demo's doors: the real program, each in its own process, with a drawn camera and no lock."""

import logging
import os
import subprocess
import sys
import threading
from pathlib import Path
from queue import Full

from facevote_console.demo.cameras import DrawnCamera, visits
from facevote_console.demo.made_up_site import OWNER
from facevote_console.doors import doors
from facevote_console.errors import Conflict, NotFound
from facevote_console.site.core import Site
from facevote_models.private import private_folder

SETTINGS = '[log]\npath = "door.sqlite"\n[console]\nremote_unlock = true\n'
# -P keeps the working folder off the child's path.
FACEVOTE = (sys.executable, "-P", "-m", "facevote_console.demo.child")
ENVIRONMENT = {
    "GPIOZERO_PIN_FACTORY": "mock",  # its settings name no pin, and none could be moved if they did
    "no_proxy": "*",  # its camera and its console are on this machine
}

logger = logging.getLogger(__name__)


class SimulatedDoors:
    """One for each of the site's doors."""

    def __init__(self, site: Site, url: str, scratch: Path) -> None:
        self._visits = visits()
        self.visitors = list(self._visits)
        self._doors = {
            door.id: DoorProcess(url, doors.new_code(site, OWNER, door.id), scratch / door.id)
            for door in doors.every(site)
        }
        self.send(next(iter(self._doors)), "A stranger")  # so that there is one to review

    def send(self, door: str, visitor: str) -> None:
        if door not in self._doors or visitor not in self._visits:
            raise NotFound("The demo has no such door or visitor.")
        try:
            self._doors[door].camera.waiting.put_nowait(self._visits[visitor])
        except Full:
            raise Conflict("There is a queue at that door. Wait a moment.") from None

    def close(self) -> None:
        for door in self._doors.values():
            door.close()


class DoorProcess:
    """Pairs a door and then runs it, with the commands that its owner would type."""

    def __init__(self, url: str, code: str, folder: Path) -> None:
        self.camera, self._output = DrawnCamera(), private_folder(folder) / "output.txt"
        self._child: subprocess.Popen[bytes] | None = None
        self._is_closed, self._lock = threading.Event(), threading.Lock()
        config, model = folder / "door.toml", folder / "model.onnx"
        config.write_text(SETTINGS)
        commands = [
            ["pair", url, code, "--into", str(folder)],
            ["door", str(model), "--config", str(config), "--source", self.camera.url, "--quiet"],
        ]
        threading.Thread(target=self._run, args=[commands], daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._is_closed.set()
        if self._child:
            self._child.kill()
            self._child.wait()
        self.camera.close()

    def _run(self, commands: list[list[str]]) -> None:
        for arguments in commands:
            with self._lock:
                if self._is_closed.is_set():
                    return
                self._child = child = self._start(arguments)
            if child.wait():
                break
        if not self._is_closed.wait(5):  # the console stops just before its doors do
            last_line = self._output.read_text(errors="replace").strip().rpartition("\n")[2]
            logger.error("A demo door stopped: %s", last_line)

    def _start(self, arguments: list[str]) -> subprocess.Popen[bytes]:
        with self._output.open("wb") as output:
            return subprocess.Popen(
                [*FACEVOTE, *arguments],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                env=os.environ | ENVIRONMENT,
                start_new_session=True,  # Ctrl-C is for the demo, which then ends its doors
            )
