"""What the release stored opens whole."""

import tomllib
from pathlib import Path

import cv2
import msgspec
import pytest

from doors import NO_TURN, as_announced
from facevote_device.settings.reading import load_settings
from released.comparing import assert_holds
from support import group, lines, run

DECISIONS = ("granted", "denied")


def assert_same_model(release, model, picture):
    (new,), (old,) = lines("inspect", model), release("inspect", model)
    assert_holds(new, old)
    before = release("identify", model, picture, "--top", "3")
    assert any(face["person"] for line in before for face in line["faces"])
    for face in (face for line in before for face in line["faces"] if not face["person"]):
        del face["reason"]  # there are more now
    assert_holds(lines("identify", model, picture, "--top", "3"), before)


def test_a_classic_model(release, released_classic, tmp_path):
    cv2.imwrite(str(picture := tmp_path / "two.png"), group((12, 6), (27, 6)))
    assert_same_model(release, released_classic, picture)


def test_a_deep_model(release, released_deep, data, config):
    clip = sorted(data.glob("webcam/visits/p04/*"))[1]
    assert_same_model(release, released_deep, clip)
    config.write_text(NO_TURN)
    events = lines("door", released_deep, "--source", clip, "--config", config)
    assert [(each["person"], each["event"]) for each in events if each["event"] in DECISIONS] == [
        ("p04", "granted")
    ]


def test_settings_keep_every_value(released_settings):
    written = msgspec.to_builtins(tomllib.loads(released_settings.read_text()))
    for table, key in (("log", "path"), ("mqtt", "ca_file")):
        written[table][key] = str(Path(released_settings.parent, written[table][key]))
    assert_holds(msgspec.to_builtins(load_settings(released_settings)), written)


@pytest.mark.parametrize(
    ("at", "admitted"),
    [
        ("2089-03-01T10:00", ["s12"]),
        ("2089-03-02T01:00", ["s05"]),
        ("2089-03-06T10:00", ["s12", "s05", "s13"]),
        ("2090-07-02T10:00", ["s12"]),
    ],
)
def test_settings_mean_the_same(
    release, released_classic, released_settings, upside_down_visits, pins, at, admitted
):
    door = "door", released_classic, "--source", upside_down_visits, "--config", released_settings
    old, new = (
        [each for each in command(*door, "--at", at) if each["event"] in DECISIONS]
        for command in (release, lines)
    )
    for before, after in zip(old, new, strict=True):
        assert_holds(after, {key: before[key] for key in ("event", "person", "reason", "model")})
    assert [each["person"] for each in new if each["event"] == "granted"] == admitted


def test_an_audit_log_is_read_and_carried_on(
    release, released_classic, released_settings, upside_down_visits, pins, tmp_path
):
    config = "--config", released_settings
    door = "door", released_classic, "--source", upside_down_visits, *config
    release(*door, "--at", "2089-03-01T10:00")
    old = release("log", *config, "--snapshots", tmp_path / "old")
    faces = {path.name: path.read_bytes() for path in (tmp_path / "old").iterdir()}
    assert len(faces) == 5
    assert_holds(lines("log", *config), old)

    codes = [each["code"] for each in lines("log", *config, "--event", "denied")]
    assert codes == ["outside-hours", "revoked", "outside-hours", "unknown"]
    before = lines("log", *config)

    added = lines(*door, "--at", "2089-03-02T10:00")
    after = lines("log", *config)
    assert after[: len(before)] == before
    logged = as_announced(after[len(before) :])
    assert sorted(logged, key=str) == sorted(added, key=str)  # two threads report
    run("log", *config, "--snapshots", tmp_path / "new")
    assert {name: (tmp_path / "new" / name).read_bytes() for name in faces} == faces


def test_a_model_that_holds_blurred_photos_lets_in_no_blurred_stranger(
    release, data, networks, tmp_path
):
    case, model = data.parent / "cases/blurred", tmp_path / "model.onnx"
    release("train", case / "photos", "-o", model, "--models", networks)
    old, new = (
        [
            face["person"]
            for line in command("identify", model, case / "strangers")
            for face in line["faces"]
        ]
        for command in (release, lines)
    )
    assert "Cy" in old and not any(new)
