import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.data import ROOT
from doors import (
    TURN,
    broker,
    frames_of,
    renamed,
    rtsp_camera,
    rtsp_url,
    running_door,
    sshd,
    subscriber,
)
from facevote import Recognizer
from facevote_trainer.doorstep import write_clip
from support import FACEVOTE, free_port, is_private, lines, process, refusal, run, wait_until

INSTALLER = ROOT / "device/install.sh"


@pytest.fixture
def target(tmp_path):
    (tmp_path / "state").mkdir()
    return tmp_path / "state/model.onnx"


@pytest.mark.needs("sshd", "ssh")
@pytest.mark.slow
def test_deploy_and_roll_back_under_a_running_door(model, other_model, target, tmp_path, home):
    old, new = (Recognizer.load(each).id for each in (model, other_model))
    with sshd(tmp_path) as ssh:
        how = (
            "--ssh",
            ssh,
            "--receiver",
            f"{sys.executable} -m facevote receive --model {target} --config {home}/door.toml",
        )
        outcomes = lines("deploy", model, "dead", "door", *how, status=1)
        assert [(each["host"], each["ok"]) for each in outcomes] == [
            ("dead", False),
            ("door", True),
        ]
        with running_door(target, None) as door:
            run("deploy", other_model, "door", *how)
            door.wait_for("reloaded", new)
            door.wait_for_scene()
            door.doorstep.person, door.doorstep.turns = 27, True
            door.wait_for("granted")
            assert "already has" in run("deploy", other_model, "door", *how).stdout
            run("deploy", "--rollback", "door", *how)
            door.wait_for("reloaded", old)
        assert not door.events("fault") and all(map(is_private, target.parent.iterdir()))
        run("deploy", "--forget-previous", "door", *how)
        assert "no previous model" in run("deploy", "--rollback", "door", *how, status=1).stdout
        assert (
            "install.sh"
            in run("deploy", model, "door", "--ssh", ssh, "--receiver", "none", status=1).stdout
        )
    assert list(target.parent.iterdir()) == [target] and target.read_bytes() == model.read_bytes()


def test_a_bad_transfer_or_model_leaves_the_old_one(model, other_model, target, tmp_path):
    shutil.copy(model, target)
    data, config = other_model.read_bytes(), tmp_path / "door.toml"
    receive = "receive", "--model", target, "--checksum", Recognizer.load(other_model).checksum
    assert "transfer was broken" in refusal(*receive, stdin=data[:-999])
    config.write_text('[access]\nrevoked = ["s122"]')
    assert 'nobody called "s122"' in refusal(*receive, "--config", config, stdin=data)
    config.write_text('[lock]\npin = 17\nunlocks_on = "high"')
    assert "no spoof check" in refusal(*receive, "--config", config, stdin=data)
    assert list(target.parent.iterdir()) == [target] and target.read_bytes() == model.read_bytes()


@pytest.mark.parametrize("settings", ['[access]\nrevoked = ["s12"]\n[people.s12]', "broken ["])
def test_a_smaller_model_is_always_taken(model, target, config, tmp_path, settings):
    shutil.copy(model, target)
    config.write_text(settings)
    smaller = renamed(model, tmp_path / "smaller", s12=None)
    receive = "receive", "--model", target, "--config", config
    run(*receive, "--checksum", Recognizer.load(smaller).checksum, stdin=smaller.read_bytes())
    assert target.read_bytes() == smaller.read_bytes()
    config.write_text('[access]\nrevoked = ["s12"]')
    assert "no fault" in run("check", "--config", config).stdout


def test_a_killed_transfer_leaves_nothing(model, target):
    receive = "receive", "--model", target, "--checksum", "0"
    with subprocess.Popen([*FACEVOTE, *receive], stdin=subprocess.PIPE) as child:
        child.stdin.write(model.read_bytes())
        child.stdin.flush()
        child.kill()
    assert not list(target.parent.iterdir())


def test_a_host_cannot_be_an_option_or_a_command(model):
    for host in ("-oProxyCommand=true", "a;b", "$(true)"):
        assert "is not a host" in refusal("deploy", "--ssh", "false", "--", model, host)


def test_a_32_bit_system_is_refused(tmp_path):
    (getconf := tmp_path / "getconf").write_text("#!/bin/sh\necho 32\n")
    getconf.chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["sh", INSTALLER, "--root", tmp_path / "root"],
        env=environment,
        capture_output=True,
        text=True,
    )
    assert (
        done.returncode == 2 and "32-bit" in done.stderr and not list((tmp_path / "root").iterdir())
    )


@pytest.mark.slow
@pytest.mark.needs("sshd", "ssh", "mosquitto", "mediamtx", "ffmpeg", "systemd-analyze")
def test_the_whole_path_as_a_new_user(deep_model, tmp_path):
    """Train, install, deploy, RTSP in, mock relay out, an MQTT event seen; then upgrade."""
    root, camera, mqtt = tmp_path / "root", free_port(), free_port()
    config, unit = root / "etc/facevote/door.toml", root / "etc/systemd/system/facevote.service"
    subprocess.run(["sh", INSTALLER, "--root", root], check=True)
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")
    assert not [
        *root.glob("opt/facevote/current/lib/*/site-packages/scipy"),
        *root.glob("opt/facevote/current/lib/*/site-packages/onnx"),
    ]

    text = config.read_text().replace('source = "picamera"', f'source = "{rtsp_url(camera)}"')
    text += '[lock]\npin = 17\nunlocks_on = "high"\nseconds = 1\n'
    text += f'[mqtt]\nhost = "127.0.0.1"\nport = {mqtt}\ntls = false\ndoor = "front"\n'
    config.write_text(text)
    with sshd(tmp_path, root / "usr/local/bin") as ssh:
        run(
            "deploy",
            deep_model,
            "door",
            "--ssh",
            ssh,
            "--receiver",
            root / "usr/local/bin/facevote-receive",
        )

    service = dict(
        line.split("=", 1) for line in unit.read_text().splitlines() if line.startswith("Exec")
    )
    (tmp_path / "sitecustomize.py").write_text(
        "from gpiozero.pins.mock import MockPin\nchange = MockPin._change_state\n"
        f"relay = open('{tmp_path}/relay', 'a', buffering=1)\n"
        "MockPin._change_state = lambda pin, on: change(pin, on) and print(int(on), file=relay)\n"
    )
    # It learns the empty scene first.
    clip = write_clip(tmp_path / "clip.avi", frames_of((80,), (TURN, 12), turns=True))
    with broker(tmp_path, mqtt), subscriber(mqtt) as client, rtsp_camera(tmp_path, camera, clip):
        doctor = [
            root / "usr/local/bin/facevote",
            "doctor",
            root / "var/lib/facevote/model.onnx",
            "--config",
            config,
        ]
        assert subprocess.run(doctor, cwd=tmp_path).returncode == 0
        with process(
            *service["ExecStart"].split(), env=os.environ | {"PYTHONPATH": str(tmp_path)}
        ) as door:
            wait_until(lambda: ("facevote/front/person", '{"person": "s12"}') in client.heard, 60)
            wait_until(
                lambda: (
                    (tmp_path / "relay").exists() and (tmp_path / "relay").read_text() == "1\n0\n"
                )
            )
            door.kill()
            wait_until(lambda: ("facevote/front/availability", "offline") in client.heard)
    assert (
        subprocess.run(service["ExecStopPost"].split(), capture_output=True).stdout == b"locked\n"
    )

    installed = (root / "opt/facevote/current").resolve()
    config.write_text(text + '[people.s12]\nhours = ["9:00-5:00"]')
    done = subprocess.run(["sh", INSTALLER, "--root", root], capture_output=True, text=True)
    assert done.returncode == 2 and "09:00-17:00" in done.stderr
    assert list(root.glob("opt/facevote/venv-*")) == [installed]

    config.write_text(text)
    run("revoke", "s06", "--config", config)
    assert list(root.glob("var/lib/facevote/door.state/revoked/*"))
    subprocess.run(["sh", INSTALLER, "--root", root], check=True)
    assert config.read_text() == text and len(list(root.glob("opt/facevote/venv-*"))) == 1
    assert (root / "var/lib/facevote/model.onnx").read_bytes() == deep_model.read_bytes()
    assert "granted s12" in run("log", "--config", config).stdout
    shutil.rmtree(root)
