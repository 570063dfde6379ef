"""The README and the docs, as they stand: their commands, examples and links."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from typing import get_args

import cv2
import numpy as np
import pytest
import scipy.io

from benchmarks.data import ROOT
from consoles import Console
from doors import frames_of
from facevote_access.events import Code
from facevote_console.db.database import SITE_VERSION
from facevote_device.settings.reading import load_settings
from facevote_device.settings.schema import Settings
from facevote_trainer.doorstep import scene, write_clip
from facevote_trainer.photos.orl import read_orl, write_orl
from support import FACEVOTE, free_port, portrait, process, run

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
# Other tests run these, or they are no part of facevote.
ELSEWHERE = (
    "make ",
    ".ci/run",
    "sh device/",
    "sh benchmarks/",
    "systemctl ",
    "sudoedit ",
    "git ",
    "pip ",
    "python3 -m venv",
)
# What stands for a placeholder, a camera, or an address beyond this machine.
STAND_INS = {
    r"\[--source CAMERA\|URL\|FILE\]|--source 0": "--source clip.mp4",
    r"^facevote (aim|doctor)$": r"facevote \1 --source clip.mp4",
    r"^(facevote enrol .*)": r"\1 --source poses.avi",
    r"^(facevote card Ada)$": r"\1 1234567",
    r"^(facevote study .*)": r"\1 --splits 1 --size 16",
    r"^(facevote erase .*)": r"\1 --yes",
    r"--strangers DIR": "--strangers visitors",
    r"--top K": "--top 3",
    r"\bPHOTOS\b": "photos",
    r"OTHER_PHOTOS": "other-photos",
    r"0\.0\.0\.0": "127.0.0.1",
    r"[][]": "",
}
NAMES = {12: "Ada", 5: "Bob", 6: "Dan", 13: "Eve"}


def blocks(page, *languages):
    found = re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)
    return [dedent(text) for language, text in found if language in languages]


def commands(page):
    typed = [x for block in blocks(page, "sh") if "curl" not in block for x in block.splitlines()]
    typed += re.findall(r"^\$ (.*)", "".join(blocks(page, "console")), re.MULTILINE)
    bare = (re.sub(r"^sudo |\s+#.*", "", line.strip()) for line in typed)
    return [line for line in bare if line and not line.startswith(ELSEWHERE)]


@pytest.fixture
def workstation(tmp_path, monkeypatch, networks, pins):
    """Every file that the pages name. Its `ssh` leads to a door on this machine."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACEVOTE_MODELS", str(networks))
    monkeypatch.setenv("FACEVOTE_CONFIG", str(tmp_path / "door.toml"))
    for folder, numbers in (("photos", range(1, 6)), ("other-photos", (6, 7))):
        for number, name in NAMES.items():
            write_orl(Path(folder), [number], numbers).joinpath(f"s{number:02}").rename(
                f"{folder}/{name}"
            )
    shutil.copytree(write_orl(Path("visitors"), (27, 30), (6,)), "folder")
    for name in ("new.jpg", "photo.jpg", "ada.jpg"):
        cv2.imwrite(name, portrait(12))
    write_clip(Path("clip.avi"), frames_of((35, 12))).rename("clip.mp4")
    random = np.random.default_rng(0)
    write_clip(
        Path("poses.avi"), (scene([(read_orl(12, 1 + n // 8), 110)], random) for n in range(40))
    )
    Path("claims.csv").write_text("image,person\nnew.jpg,Ada\n")
    Path("people.csv").write_text("person,site\nAda,north\n")
    for folder in (tmp_path, tmp_path / "pi"):
        folder.mkdir(exist_ok=True)
        (folder / "door.toml").write_text('[log]\npath = "door.sqlite"\n')
    faces = [cv2.resize(read_orl(1 + n // 7, 1 + n % 7), (16, 16)).T.ravel() for n in range(35)]
    for name in ("ORL", "Yale"):
        scipy.io.savemat(f"{name}_64x64.mat", {"fea": faces, "gnd": np.arange(35) // 7})
    receive = f"{shlex.join(FACEVOTE)} receive --model pi/model.onnx --config pi/door.toml"
    programs = {
        "ssh": 'for last; do :; done; exec sh -c "$last"',
        "facevote-receive": f'exec {receive} "$@"',
    }
    for name, script in programs.items():
        (program := tmp_path / "pi" / name).write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    monkeypatch.setenv(
        "PATH", f"{tmp_path / 'pi'}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    )
    run("train", "photos", "-o", "door.onnx")
    return tmp_path


def type_in(line, console):
    for pattern, stand_in in STAND_INS.items():
        line = re.sub(pattern, stand_in, line)
    program, *words = shlex.split(line)
    assert program == "facevote", line
    if words[0] == "serve":
        with process(*FACEVOTE, *words, "--port", port := free_port(), port=port):
            return
    if words[0] == "pair":
        code = console.call("POST", "doors", {"name": f"Door {len(console.get('doors'))}"})["code"]
        words = ["pair", console.url, code, *(words[3:] or ["--into", "installed"])]
    run(*words)


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.stem)
def test_the_commands_work(page, workstation):
    run("door", "door.onnx", "--source", "clip.mp4")
    run("token", "SITE")
    run("deploy", "door.onnx", "pi@front")
    run("train", "photos", "-o", "door.onnx", "--fpir", 0.002)
    with Console(workstation / "running") as console:
        console.add("Ada", 12)
        for line in commands(page):
            type_in(line, console)


@pytest.mark.slow
@pytest.mark.needs("curl")
def test_the_calls_of_the_api_work(workstation):
    (script,) = blocks(ROOT / "docs/api.md", "sh")
    with Console(workstation / "SITE") as console:
        script = script.replace("8470", str(console.port)).replace("/ID", f"/{console.add('Eve')}")
        said = subprocess.check_output(["sh", "-ec", script], text=True)
        assert '"detail"' not in said and '"kept":1' in said
        assert {x["name"]: x["revoked"] for x in console.get("people")} == {
            "Ada": False,
            "Eve": True,
        }


@pytest.mark.parametrize("page", ["README.md", "docs/training.md", "docs/batches.md"])
def test_the_python_examples_run(page, workstation, capsys):
    (example,) = blocks(ROOT / page, "python")
    exec(example, {})
    assert re.search("Ada|95% interval", capsys.readouterr().out)


def test_the_settings_examples_are_valid(tmp_path):
    (tmp_path / "ca.pem").touch()
    examples = [x.replace("YOUR-KEY", "ab" * 16) for page in PAGES for x in blocks(page, "toml")]
    for example in examples:
        (tmp_path / "door.toml").write_text(example)
        assert load_settings(tmp_path / "door.toml") != Settings(), example


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings], anchor


def test_every_path_for_developers_exists():
    """Each starts at the repository's root, or at a package's folder."""
    starts = [ROOT, *(each.parent for each in ROOT.glob("*/facevote*/__init__.py"))]
    quoted = re.findall(r"`(\w[\w./-]*)`", (ROOT / "docs/development.md").read_text())
    paths = {text for text in quoted if "/" in text or text.endswith((".py", ".toml"))}
    missing = {path for path in paths if not any((start / path).exists() for start in starts)}
    assert paths and not missing


def test_the_sites_format_is_todays():
    assert f"| Site | {SITE_VERSION} |" in (ROOT / "docs/development.md").read_text()


def test_every_code_is_explained():
    events, symptoms = ((ROOT / f"docs/{name}.md").read_text() for name in ("door", "symptoms"))
    routine = "".join(
        re.findall(r"^\| `(?:granted|exit|locked|opened|started|reloaded)`.*", events, re.MULTILINE)
    )
    missing = {code for code in get_args(Code) if f"`{code}`" not in routine + symptoms}
    assert missing == {"scene-adopted"} and "`scene-adopted`" in events
