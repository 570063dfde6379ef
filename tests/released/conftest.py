"""Earlier releases, and files as they store them. Their own code runs, when the tests do."""

import io
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import cv2
import numpy as np
import pytest
import requests.certs

from benchmarks.data import ROOT
from facevote_trainer.doorstep import scene, write_clip
from facevote_trainer.photos.orl import read_orl
from released.full_site import build_site
from released.peers import Receiver
from support import parsed

RELEASE, FIRST_CONSOLE = "13d4c18", "df1a54d"
# The release reads HEIC with pi-heif, which is pillow-heif less the encoder.
LAUNCH = """
import sys, pillow_heif
sys.modules["pi_heif"] = pillow_heif
import facevote
assert facevote.__file__.startswith(sys.argv.pop(1))
import facevote.__main__
"""


def unpack(commit, folder):
    """Returns the variables with which Python runs that commit."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy lacks commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    packages = [str(folder / x) for x in ("models", "runtime", "trainer", "device", "console")]
    return {"PYTHONPATH": os.pathsep.join(packages), "XDG_CACHE_HOME": str(folder / "cache")}


@pytest.fixture(scope="session")
def first_console(tmp_path_factory):
    """The `facevote` program of the first release that had a console."""
    folder = tmp_path_factory.mktemp("first-console")
    variables = [f"{name}={value}" for name, value in unpack(FIRST_CONSOLE, folder).items()]
    python = ["env", *variables, sys.executable]
    where = "import facevote_console as a, facevote_device as b; print(a.__file__, b.__file__)"
    assert subprocess.check_output([*python, "-c", where], text=True).count(str(folder)) == 2
    return [*python, "-m", "facevote"]


@pytest.fixture(scope="session")
def released_site(first_console, recognizer, tmp_path_factory):
    """A site in which the first console used every feature. Tests open copies of it."""
    with Receiver() as receiver:
        folder = tmp_path_factory.mktemp("released-site")
        yield build_site(folder, first_console, receiver, recognizer)


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Runs the first release's command, and returns its JSON lines."""
    folder = tmp_path_factory.mktemp("release")
    variables = unpack(RELEASE, folder)

    def release(*arguments):
        command = [sys.executable, "-c", LAUNCH, folder, *arguments, "--json"]
        done = subprocess.run(
            command, cwd=folder, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return parsed(done.stdout)

    return release


@pytest.fixture(scope="session")
def released_classic(release, photos, tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "classic.onnx"
    release("train", photos, "-o", path, "--profile", "classic")
    return path


@pytest.fixture(scope="session")
def released_deep(release, data, networks, tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "deep.onnx"
    release("train", data / "webcam/enrol", "-o", path, "--models", networks)
    return path


@pytest.fixture
def released_settings(tmp_path):
    shutil.copy(requests.certs.where(), tmp_path / "ca.pem")
    return shutil.copy(Path(__file__).with_name("door.toml"), tmp_path / "door.toml")


@pytest.fixture
def upside_down_visits(tmp_path):
    """For the released settings' camera: the four members, and then a stranger."""
    random = np.random.default_rng(0)
    frames = (
        cv2.rotate(scene([(read_orl(person, 1), 110)] * (n < 8), random), cv2.ROTATE_180)
        for person in (12, 5, 6, 13, 27)
        for n in range(28)
    )
    return write_clip(tmp_path / "visits.avi", frames)
