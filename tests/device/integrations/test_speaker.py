"""The real aplay, on ALSA's device that writes to a file."""

import os
import time
import wave
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from doors import WIRING, SteppedDoor, frames_of
from facevote_device.integrations import speaker
from facevote_trainer.doorstep import write_clip
from support import lines, run, wait_until


@pytest.fixture
def speaking(model, config, pins, tmp_path):
    @contextmanager
    def speaking(more="", device=f"file:FILE={tmp_path}/heard,FORMAT=raw"):
        config.write_text(f'{WIRING}[speaker]\ndevice = "{device}"\n{more}')
        with SteppedDoor(model, config) as door:
            yield door

    return speaking


def heard(folder):
    """The samples that were last played, less the silent ones."""
    data = (folder / "heard").read_bytes() if (folder / "heard").exists() else b""
    samples = np.frombuffer(data[: len(data) // 2 * 2], np.int16)
    return samples[samples != 0].tolist()


def write_sound(path, samples):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(np.array(samples, np.int16).tobytes())


@pytest.mark.needs("aplay")
def test_it_starts_in_silence_and_chimes_for_a_turn(speaking, tmp_path):
    with speaking() as door:
        wait_until(lambda: (tmp_path / "heard").exists() and (tmp_path / "heard").stat().st_size)
        assert heard(tmp_path) == []
        door.core.gate.ask_for_turn(True)
        wait_until(lambda: len(heard(tmp_path)) > 40_000)
    assert not door.events("fault")


@pytest.mark.needs("aplay")
def test_a_ring_has_a_chime_of_its_own(speaking, tmp_path):
    with speaking('sound = "turn.wav"') as door:
        write_sound(tmp_path / "turn.wav", range(1, 2000))
        door.core.gate.ring("bell-button")
        wait_until(lambda: len(heard(tmp_path)) > 40_000)


@pytest.mark.needs("aplay")
@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: None, "no such file"),
        (os.mkfifo, "no such file"),
        (lambda path: path.write_bytes(b"ID3 an MP3 by another name"), "PCM WAV"),
        (lambda path: path.touch(), "PCM WAV"),
        (lambda path: write_sound(path, [1] * 80_000), "at most 8 s"),
    ],
)
def test_the_chime_stands_in_until_the_owners_sound_is_mended(speaking, tmp_path, spoil, words):
    spoil(path := tmp_path / "turn.wav")
    with speaking('sound = "turn.wav"') as door:
        assert door.wait_for("fault", words).code == "listener"
        door.core.gate.ask_for_turn(True)
        wait_until(lambda: len(heard(tmp_path)) > 40_000)
        door.core.gate.ask_for_turn(False)
        path.unlink(missing_ok=True)
        write_sound(path, range(1, 2000))
        door.core.gate.ask_for_turn(True)
        door.wait_for("recovered", "the speaker")
        assert heard(tmp_path) == list(range(1, 2000))
    assert len(door.events("fault")) == 1


@pytest.mark.needs("aplay")
def test_a_missing_device_is_a_fault_that_keeps_nobody_out(speaking):
    with speaking(device="misspelt") as door:
        assert "aplay -L" in door.wait_for("fault", 'cannot play on "misspelt"').reason
        assert door.visit(12) == "granted"


def install_player(folder, script):
    (draft := folder / "draft").write_text(f"#!/bin/sh\n{script}\n")
    draft.chmod(0o755)
    draft.rename(folder / "aplay")


def test_a_missing_program_is_a_fault_until_it_is_installed(speaking, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(speaker, "RETRY", 0.05)
    with speaking() as door:
        door.wait_for("fault", "install alsa-utils")
        install_player(tmp_path, "exit 0")
        door.wait_for("recovered", "the speaker")
    assert len(door.events("fault")) == 1


def test_a_player_that_hangs_delays_nothing_and_is_ended(speaking, tmp_path, monkeypatch):
    install_player(tmp_path, f"echo $$ >>{tmp_path}/players; exec /bin/sleep 60")
    (players := tmp_path / "players").touch()
    monkeypatch.setenv("PATH", str(tmp_path))

    def running():
        return [Path("/proc", each).exists() for each in players.read_text().split()]

    with speaking() as door:
        wait_until(lambda: running() == [True])
        door.core.gate.ask_for_turn(True)
        wait_until(lambda: running() == [False, True])
        assert door.visit(12) == "granted"
        door.core.gate.ask_for_turn(False)
        wait_until(lambda: running() == [False, False], seconds=5)
        monkeypatch.setattr(speaker, "STUCK_AFTER", 0.1)
        door.core.gate.ask_for_turn(True)
        door.wait_for("fault", "does not answer")
        assert not any(running())


def test_a_replay_makes_no_sound(model, config, pins, tmp_path, monkeypatch):
    install_player(tmp_path, f": >{tmp_path}/played")
    monkeypatch.setenv("PATH", str(tmp_path))
    config.write_text(WIRING + "[speaker]\n")
    clip = write_clip(tmp_path / "clip.avi", frames_of((5, 12)))
    events = lines("door", model, "--source", clip, "--config", config)
    time.sleep(0.1)
    assert "granted" in [each["event"] for each in events] and not (tmp_path / "played").exists()


@pytest.mark.parametrize("words", ["no such file", "PCM WAV", "aplay is not installed", None])
def test_check_and_doctor_warn_and_only_doctor_tries_the_device(
    model, config, tmp_path, monkeypatch, words
):
    config.write_text('[speaker]\nsound = "turn.wav"')
    sound, player = config.with_name("turn.wav"), tmp_path / "aplay"
    if words == "PCM WAV":
        sound.write_bytes(b"ID3 an MP3 by another name")
    elif words != "no such file":
        write_sound(sound, [1] * 800)
    if words != "aplay is not installed":
        player.write_text(f"#!/bin/sh\n: > {tmp_path}/played")
        player.chmod(0o755)
    clip = write_clip(tmp_path / "clip.avi", frames_of((10, 12)))
    monkeypatch.setenv("PATH", f"{tmp_path}")
    monkeypatch.setattr("facevote_device.diagnostics.doctor.may_use", lambda _: True)
    said = run("check", "--config", config).stdout
    assert not (tmp_path / "played").exists()
    options = "--config", config, "--source", clip, "--frame", tmp_path / "aim.jpg"
    (check,) = (each for each in lines("doctor", model, *options) if each["name"] == "speaker")
    assert check["status"] == ("warn" if words else "ok")
    assert ("Warning: the speaker" in said) == bool(words)
    assert not words or (words in said and words in check["detail"])
    assert (tmp_path / "played").exists() == (not words)


@pytest.mark.needs("aplay")
@pytest.mark.parametrize(("device", "status"), [("misspelt", "warn"), ("null", "ok")])
def test_doctor_finds_a_missing_device(model, config, tmp_path, device, status):
    config.write_text(f'[speaker]\ndevice = "{device}"')
    clip = write_clip(tmp_path / "clip.avi", frames_of((10, 12)))
    options = "--config", config, "--source", clip, "--frame", tmp_path / "aim.jpg"
    (check,) = (each for each in lines("doctor", model, *options) if each["name"] == "speaker")
    assert check["status"] == status and device in check["detail"]
