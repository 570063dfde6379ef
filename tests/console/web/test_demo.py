"""The demo's doors are processes that end with it, and a real site needs nothing of the demo."""

import os
import re
import signal
from contextlib import suppress
from pathlib import Path

import pytest

from consoles import ADA, Browser, Console, Process
from support import free_port, wait_until

pytestmark = pytest.mark.slow

WITHOUT_THE_DEMO = """
import importlib.metadata, sys

class Absent:
    def find_spec(self, name, *_):
        if name == "nimfa" or name.startswith("facevote_console.demo"):
            raise ModuleNotFoundError(name, name=name)

def from_name(name, installed=importlib.metadata.Distribution.from_name):
    if name == "nimfa":
        raise importlib.metadata.PackageNotFoundError(name)
    return installed(name)

sys.meta_path.insert(0, Absent())
importlib.metadata.Distribution.from_name = staticmethod(from_name)
"""


def commands_that_name(folder):
    """The command line of each process that has this folder in its arguments."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found.append(path.read_text(errors="replace").split("\0"))
    return [each for each in found if any(str(folder) in argument for argument in each)]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "killed"])
def test_the_demos_doors_end_with_it(tmp_path, monkeypatch, stop):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    port = free_port()
    demo = Process(tmp_path / "out", "serve", "--demo", "--port", port, "--profile", "classic")
    # Ctrl-C finds it pairing, and the kill finds its doors running.
    command = "pair" if stop == signal.SIGINT else "door"
    demo.launch()
    try:
        link = wait_until(lambda: re.search(r"http\S+", demo.output.read_text()), 120)[0]
        assert Browser(f"http://127.0.0.1:{port}").get(link).status_code == 303
        wait_until(lambda: sum(command in x for x in commands_that_name(scratch)) == 2, 120, 0.1)
        demo.child.send_signal(stop)
        demo.child.wait(30)
    finally:
        demo.kill()
    wait_until(lambda: not commands_that_name(scratch), pause=0.1)
    assert "Traceback" not in demo.output.read_text()
    assert stop == signal.SIGKILL or not list(scratch.glob("facevote*"))


def test_a_real_site_needs_neither_the_demo_nor_its_faces(tmp_path, monkeypatch):
    """The console and its workers enrol someone and train, where neither can be found."""
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_THE_DEMO)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with Console(tmp_path / "site") as console:
        console.call("POST", "doors", {"name": "Front"})
        ada = console.add("Ada", ADA, [1, 2])
        assert console.get(f"people/{ada}")["photos"] == 2
        wait_until(lambda: list((console.root / "models").glob("*.onnx")), 120, 0.1)
        owner = console.browser()
        for path in ("/", "/people", f"/people/{ada}", "/review", "/doors", "/settings"):
            owner.page(path)
        assert owner.submit("/visitors", door="any", visitor="A stranger").status_code == 404

    demo = Process(tmp_path / "out", "serve", "--demo", "--port", free_port())
    demo.launch()
    assert demo.child.wait(60) == 2 and "is missing" in demo.output.read_text()
