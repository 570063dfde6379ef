import os
import re
import shutil
import subprocess
import sys

import cv2
import pytest

from benchmarks.data import ROOT
from consoles import PASSWORD, Browser
from facevote_trainer.photos.orl import read_orl
from support import free_port, portrait, process, run


def test_the_demo_measures_draws_and_replays(tmp_path):
    text = run("demo", "-o", tmp_path).stdout
    events = [line.partition("[replay] ")[2] for line in text.splitlines()]
    member, stranger, picture, cut_out = (x for x in events if x.startswith(("granted", "denied")))
    assert member.startswith("granted s12") and stranger.startswith("denied: stranger")
    assert picture.startswith("denied: spoof suspected")
    assert cut_out.startswith("denied s12: they did not turn")
    assert "Each turn is simulated" in text and "fault" not in " ".join(events)
    assert float(text.partition("nearest): ")[2].partition("%")[0]) >= 95
    assert (tmp_path / "explained.png").stat().st_size > 10_000


def test_the_wheels_damaged_line_ends_are_mended(data):
    gaps = [
        abs(
            read_orl(person, photo)
            - cv2.imread(str(data / f"study/orl/s{person}/{photo}.pgm"), 0).astype(int)
        ).max()
        for person in range(1, 41)
        for photo in range(1, 11)
    ]
    assert sum(gap <= 3 for gap in gaps) >= 385  # a pixel of 13 cannot be told from one of 10


@pytest.mark.slow
@pytest.mark.needs("git")
def test_it_runs_outside_the_checkout(tmp_path, photos):
    """From the wheel that pip builds of what is committed."""

    def call(*command):
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    call(sys.executable, "-m", "venv", "venv")
    pip, source = tmp_path / "venv/bin/pip", f"facevote[all] @ git+file://localhost{ROOT}"
    call(pip, "install", "--no-compile", source)
    facevote, port = tmp_path / "venv/bin/facevote", free_port()
    assert "granted s12" in call(facevote, "demo")
    cv2.imwrite(str(tmp_path / "new.png"), portrait(12))
    call(facevote, "train", photos, "-o", "door.onnx", "--profile", "classic")
    assert '"person": "s12"' in call(facevote, "identify", "door.onnx", "new.png", "--json")
    with process(facevote, "serve", "site", "--port", port, port=port, cwd=tmp_path):
        browser = Browser(f"http://127.0.0.1:{port}")
        page = browser.do(call(facevote, "recover", "site").strip(), name="Olga", password=PASSWORD)
        static = re.findall(r'"(/static/[^"#]+)', page)
        assert "Three steps" in page and static and all(map(browser.page, static))
    shutil.rmtree(tmp_path / "venv")


@pytest.mark.needs("make")
@pytest.mark.parametrize("version", [(3, 10), (3, 15)])
def test_make_says_which_pythons_work(tmp_path, version):
    (tmp_path / "sitecustomize.py").write_text(f"import sys; sys.version_info = {version}")
    python = f"PYTHON=PYTHONPATH={tmp_path} {sys.executable}"
    command = ["make", "demo", python, f"VENV={tmp_path}/venv"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode and "Python 3.11, 3.12, 3.13 or 3.14" in done.stderr
    assert not (tmp_path / "venv").exists()
