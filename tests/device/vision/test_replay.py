"""The door command on recorded video."""

from itertools import chain

import cv2
import numpy as np
import pytest

from doors import NO_TURN, TURN, frames_of, history, lock_settings
from facevote.media.videos import read_frames
from facevote_trainer.doorstep import scene, write_clip
from facevote_trainer.photos.orl import read_orl
from support import lines, refusal


@pytest.fixture
def replay(model, tmp_path):
    def replay(frames, *options, settings="version = 1", model=model):
        (config := tmp_path / "door.toml").write_text(settings)
        clip = write_clip(tmp_path / "clip.avi", frames)
        return lines("door", model, "--source", clip, "--config", config, *options)

    return replay


def decisions(events):
    return [
        each["person"] if each["event"] == "granted" else "denied"
        for each in events
        if each["event"] in ("granted", "denied")
    ]


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ([(80, 12)], ["s12"]),
        ([(10, 12), (25,), (10, 12)], ["s12", "s12"]),
        ([(10, 12), (4,), (10, 12)], ["s12"]),
        ([(120, 27)], ["denied"]),
        ([(10, 12), (10, 5)], ["s12", "s05"]),
        ([(30, 27), (10, 12)], ["denied", "s12"]),
        ([(30, 12, 27)], ["s12", "denied"]),
    ],
    ids=str,
)
def test_one_decision_a_visit(replay, script, outcome):
    assert decisions(replay(frames_of(*script), settings=NO_TURN)) == outcome


@pytest.mark.parametrize(
    ("script", "outcome"),
    [
        ([(3 * TURN, 12)], ["s12"]),
        ([(TURN, 12), (25,), (TURN, 12)], ["s12", "s12"]),
        ([(TURN, 12), (4,), (TURN, 12)], ["s12"]),
        ([(3 * TURN, 27)], ["denied"]),
        ([(TURN, 12), (TURN, 5)], ["s12", "s05"]),
        ([(TURN, 27), (TURN, 12)], ["denied", "s12"]),
    ],
    ids=str,
)
def test_one_decision_a_visit_however_often_they_turn(replay, script, outcome):
    assert decisions(replay(frames_of(*script, turns=True))) == outcome


def test_evidence_does_not_pass_when_people_swap_places(replay):
    swapping = [(2, 12, 27), (2, 27, 12)] * 10
    assert set(decisions(replay(frames_of(*swapping), settings=NO_TURN))) == {"denied"}


@pytest.mark.parametrize("pixels_a_frame", [12, 20, 30])
@pytest.mark.parametrize("stops", [False, True])
def test_a_member_who_walks_past_opens_nothing(replay, pixels_a_frame, stops):
    random, face, places = np.random.default_rng(0), read_orl(12, 6), range(0, 225, pixels_a_frame)
    walk = (scene([(face, left)], random) for left in [*places, *[places[-1]] * 10 * stops])
    frames = chain(frames_of((5,)), walk, frames_of((20,)))
    assert decisions(replay(frames, settings=NO_TURN)) == ["s12"] * stops


@pytest.mark.parametrize(
    ("setting", "outcome"),
    [
        ("zone = [0, 0, 0.5, 1]", ["s12"]),
        ("zone = [0.5, 0, 1, 1]", ["denied"]),
        ("zone = [0, 0, 1, 0.2]", []),
        ("near = 0.6", []),
    ],
)
def test_only_faces_in_the_zone_and_near_enough_count(replay, setting, outcome):
    frames = frames_of((5,), (TURN, 12, 27), turns=True)
    assert decisions(replay(frames, settings=f"[recognition]\n{setting}")) == outcome


def test_frozen_and_black_pictures_are_faults_and_never_grants(replay):
    (still,) = frames_of((1, 12))
    frames = chain([still] * 30, frames_of((2,)), [still * 0] * 15, frames_of((2,)))
    events = replay(frames, settings=NO_TURN)
    assert [(each["event"], each["reason"]) for each in events if "camera" in each["reason"]] == [
        ("fault", "camera frozen"),
        ("recovered", "camera frozen"),
        ("fault", "camera black"),
        ("recovered", "camera black"),
    ]
    ticking = [cv2.putText(still.copy(), str(n), (5, 30), 0, 1, (255,) * 3, 3) for n in range(30)]
    assert "s12" not in decisions(events) + decisions(replay(ticking, settings=NO_TURN))


def test_a_replay_repeats_on_its_own_timestamps(replay):
    first, second = (
        replay(frames_of((5,), (10, 12), (60,)), "--at", "2031-05-05T12:00Z", settings=NO_TURN)
        for _ in range(2)
    )
    assert first == second and all(each["replay"] for each in first)
    assert [(each["event"], each["frame"], each["time"][17:23]) for each in first[1:-1]] == [
        ("granted", 7, "00.700"),
        ("unlocked", 7, "00.700"),
        ("locked", 57, "05.700"),
    ]


@pytest.mark.parametrize(
    ("at", "reason"),
    [
        ("2031-05-05T09:00", "match"),
        ("2031-05-05T12:00Z", "outside hours"),
        ("1970-01-05T12:00Z", "clock not set"),
    ],
)
def test_hours_apply_to_a_replay(replay, at, reason):
    settings = '[access]\ntimezone = "Asia/Tokyo"\nhours = ["Mon 08:00-18:00"]'
    events = replay(frames_of((TURN, 12), turns=True), "--at", at, settings=settings)
    assert events[1]["reason"].startswith(reason)


def test_a_model_without_a_spoof_check_drives_a_lock_only_if_told_to(replay, pins):
    events = replay(frames_of((5, 12)), settings='[lock]\npin = 17\nunlocks_on = "high"')
    assert [each["event"] for each in events] == ["started", "fault", "denied", "stopped"]
    assert events[2]["person"] == "s12" and history(pins.pin(17)) == [False]
    replay(frames_of((5, 12)), settings=lock_settings(seconds=5))
    assert history(pins.pin(17)) == [False, True, False]


def test_a_replay_never_touches_real_pins(replay, pins, monkeypatch):
    monkeypatch.delenv("GPIOZERO_PIN_FACTORY")
    assert decisions(replay(frames_of((5, 12)), settings=lock_settings())) == ["s12"]
    assert not pins.pins


def test_bad_sources_are_refused_without_showing_a_password(model, tmp_path):
    assert "must be a video file" in refusal("door", model, "--source", tmp_path / "gone.avi")
    for source in ("door:hunter2@127.0.0.1/x", "ftp://door:hunter2@127.0.0.1/x"):
        assert "hunter2" not in refusal("door", model, "--source", source)


@pytest.fixture
def grants(webcam_model, config):
    """Nobody in the real clips turns, and that must not be what refuses them."""

    def grants(clip):
        config.write_text(NO_TURN)
        events = lines("door", webcam_model, "--source", clip, "--config", config)
        return [each for each in events if each["event"] == "granted"]

    return grants


@pytest.mark.slow
def test_webcam_visits_are_granted_once_and_quickly(data, grants):
    results = {clip: grants(clip) for clip in sorted(data.glob("webcam/visits/*/*"))}
    assert all(
        [each["person"] for each in found] in ([], [clip.parent.name])
        for clip, found in results.items()
    )
    frames = [found[0]["frame"] + 1 for found in results.values() if found]
    in_half_a_second = sum(count <= 6 for count in frames)
    assert in_half_a_second >= 0.9 * len(results) and np.median(frames) <= 4


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["webcam/photo-attack/*", "webcam/strangers/*", "video"])
def test_photos_strangers_and_passers_by_get_no_grant(data, grants, folder):
    clips = [clip for clip in data.glob(f"{folder}/*") if clip.suffix]
    assert clips and [clip for clip in clips if grants(clip)] == []


@pytest.mark.parametrize("member", ["p01", "p04", "p06"])
def test_a_live_stranger_holding_a_members_photo_is_refused(data, webcam_model, replay, member):
    """The printed photo, cut out of an attack clip, is held beside a live stranger's head."""
    from facevote import Recognizer

    recognizer, frames = Recognizer.load(webcam_model), []
    attack = read_frames(sorted(data.glob(f"webcam/photo-attack/{member}/*"))[0])
    for (live, _), (printed, _) in zip(
        read_frames(next(data.glob("webcam/strangers/p14/*"))), attack
    ):
        x, y, width, height = recognizer.identify(printed)[0].box
        photo = printed[
            max(0, y - height // 3) : y + height * 4 // 3,
            max(0, x - width // 3) : x + width * 4 // 3,
        ]
        live[200:440, 60:260] = cv2.resize(photo, (200, 240))
        frames.append(live)
    assert member in [face.person for face in recognizer.identify(frames[0])]
    assert set(decisions(replay(frames, settings=NO_TURN, model=webcam_model))) == {"denied"}
