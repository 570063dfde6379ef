"""The deep profile at a door, on real faces: known hard cases, and a few of each composed kind.

Nobody in these clips turns. So no turn is required, or its lack would hide a check that had failed.
"""

import pytest

from benchmarks import scripts, spoofing
from doors import NO_TURN
from facevote.media.videos import read_frames
from facevote_trainer.doorstep import write_clip
from support import lines


@pytest.fixture(autouse=True)
def no_turn(home):
    (home / "door.toml").write_text(NO_TURN)


def outcomes(model, clip):
    events = lines("door", model, "--source", clip)
    return [(x["person"], x["code"]) for x in events if x["event"] in ("granted", "denied")]


@pytest.mark.parametrize(
    ("case", "outcome"),
    [
        ("arrival", ("p04", "face")),
        ("print-fills-view", (None, "spoof")),
        ("screen-fills-view", (None, "spoof")),
        ("doorbell", ("p04", "face")),
        ("fidget", ("p01", "face")),
        ("night", ("p04", "no-colour")),
    ],
)
def test_a_hard_case_has_its_one_outcome(data, webcam_model, case, outcome):
    assert outcomes(webcam_model, data.parent / f"cases/door/{case}.mp4") == [outcome]


def test_dusk_never_blames_the_visitor(data, webcam_model):
    ((_, code),) = outcomes(webcam_model, data.parent / "cases/door/dusk.mp4")
    assert code in ("face", "too-dark")


@pytest.mark.slow
@pytest.mark.parametrize("kind", scripts.ATTACKS | scripts.UNSEEN_ATTACKS)
def test_a_composed_attack_opens_nothing(webcam_model, tmp_path, kind):
    for number in (0, 3):
        clip = write_clip(tmp_path / "clip.avi", spoofing.compose(kind, number, True).frames)
        codes = [code for _, code in outcomes(webcam_model, clip)]
        assert codes and "face" not in codes


@pytest.mark.slow
@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("kind", [x for x in scripts.VISITS if x not in scripts.NOT_TO_BE_GRANTED])
def test_a_composed_visit_is_granted_once(webcam_model, tmp_path, kind):
    film = spoofing.compose(kind, 3, True)
    found = outcomes(webcam_model, write_clip(tmp_path / "clip.avi", film.frames))
    assert [each for each in found if each[1] != "unknown"] == [(film.member, "face")]


@pytest.mark.parametrize(("part", "grey"), [("eyes", 15), ("mouth", (220, 190, 120))])
def test_a_covered_face_that_is_refused_is_called_covered(data, webcam_model, tmp_path, part, grey):
    clip = next(data.glob("webcam/strangers/p02/*"))
    frames = [each.pixels for each in read_frames(clip)]
    for frame in frames:
        x, y, width, height = spoofing.staging.finder().find(frame)[0].box.astype(int)
        top, bottom = (0.3, 0.5) if part == "eyes" else (0.62, 1)
        frame[y + int(top * height) : y + int(bottom * height), x : x + width] = grey
    config = tmp_path / "door.toml"
    config.write_text("[recognition]\nrequire_spoof_check = false")
    clip = write_clip(tmp_path / "clip.avi", frames)
    events = lines("door", webcam_model, "--source", clip, "--config", config)
    assert [each["code"] for each in events if each["event"] == "denied"] == ["covered"]


def test_a_stranger_who_takes_a_members_place_is_refused(data, webcam_model, tmp_path):
    clips = data.parent / "cases/door/arrival.mp4", next(data.glob("webcam/strangers/p12/*"))
    frames = (frame.pixels for clip in (*clips, clips[1]) for frame in read_frames(clip))
    found = outcomes(webcam_model, write_clip(tmp_path / "clip.avi", frames))
    assert [person for person, _ in found] == ["p04", None]
