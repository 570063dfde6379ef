"""Files as the first release stores them. That commit's own code makes them, when the tests run."""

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
from support import parsed

RELEASE = "13d4c18"
# The release reads HEIC with pi-heif, which is pillow-heif less the encoder.
LAUNCH = """
import sys, pillow_heif
sys.modules["pi_heif"] = pillow_heif
import facevote
assert facevote.__file__.startswith(sys.argv.pop(1))
import facevote.__main__
"""


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Runs the released command, and returns its JSON lines."""
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy lacks commit {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    packages = [str(folder / name) for name in ("models", "runtime", "trainer", "device")]
    variables = {"PYTHONPATH": os.pathsep.join(packages), "XDG_CACHE_HOME": str(folder / "cache")}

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
