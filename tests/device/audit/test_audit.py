import csv
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from doors import TURN, as_announced, frames_of
from facevote_access.events import Event, Record
from facevote_device.audit.writer import LogWriter
from facevote_device.settings.schema import Log
from facevote_trainer.doorstep import write_clip
from support import is_private, lines, refusal, run

NOW = datetime.now(UTC)


def record(person, days_ago=0, kind="granted"):
    return Record(
        Event(kind, "face", "why", person, 0.7, b"face of " + person.encode()),
        NOW - timedelta(days_ago),
        "model",
    )


def write(path, *records):
    with closing(LogWriter(path, Log(snapshots=True), datetime.now, print)) as writer:
        for each in records:
            writer.put(each)


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.sqlite"
    write(path, record("Zoë", 9), record("=cmd()", 5))
    with closing(sqlite3.connect(path)) as reader:  # so that the journal stays, as in a burst
        reader.execute("SELECT * FROM events").fetchall()
        write(path, record("Zoë", 1, "denied"), record("x' OR '1'='1"))
        yield path


def people(*arguments):
    return [each["person"] for each in lines("log", *arguments)]


def test_filters(log):
    assert people(log, "--person", "ZOE\u0308") == ["Zoë", "Zoë"]
    assert people(log, "--person", "x' OR '1'='1") == ["x' OR '1'='1"]
    assert people(log, "--event", "granted", "--last", 2) == ["=cmd()", "x' OR '1'='1"]
    assert people(log, "--since", NOW - timedelta(6), "--until", NOW - timedelta(2)) == ["=cmd()"]
    assert all(map(is_private, log.parent.glob("log.sqlite*")))


def test_export_is_safe_for_a_spreadsheet(log, tmp_path):
    run("log", log, "-o", tmp_path / "out.csv", "--snapshots", tmp_path / "faces")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["person"], row["score"], row["model"]) for row in rows[:2]] == [
        ("Zoë", "0.7", "model"),
        ("'=cmd()", "0.7", "model"),
    ]
    assert len(list((tmp_path / "faces").iterdir())) == 4


def test_erasing_leaves_no_trace(log):
    assert "Erased 2" in run("log", log, "--erase", "zoë").stdout
    assert len(people(log)) == 2
    assert not [
        path for path in log.parent.glob("log.sqlite*") if "Zoë".encode() in path.read_bytes()
    ]


def test_erasing_is_never_silently_partial(log, tmp_path):
    assert 'did you mean "Zoë"' in refusal("log", log, "--erase", "Zoe")
    assert "export first" in refusal("log", log, "--erase", "Zoë", "-o", tmp_path / "kept.csv")
    assert run("log", log, "--erase-snapshots").stdout == "Erased 4 snapshots.\n"
    assert len(people(log)) == 4 and b"face of" not in log.read_bytes()


@pytest.mark.parametrize(
    ("pragma", "words"),
    [("user_version = 99", "newer facevote"), ("application_id = 7", "not a facevote")],
)
def test_a_newer_or_foreign_log_is_left_alone(log, pragma, words):
    with closing(sqlite3.connect(log)) as database:
        database.execute(f"PRAGMA {pragma}")
    assert words in refusal("log", log)


@pytest.mark.parametrize("snapshots", [False, True])
def test_the_door_logs_what_it_prints_and_faces_only_if_asked(model, tmp_path, snapshots):
    (config := tmp_path / "door.toml").write_text("[log]\n" + "snapshots = true" * snapshots)
    clip = write_clip(tmp_path / "clip.avi", frames_of((TURN, 12), (TURN, 27), turns=True))
    printed = lines("door", model, "--source", clip, "--config", config)
    logged = lines("log", "--config", config)
    assert printed == as_announced(logged)
    (refused,) = (each for each in logged if each["event"] == "denied")
    assert refused["nearest"] in ("s05", "s06", "s12", "s13") and 0 < refused["score"] < 1
    run("log", "--config", config, "--snapshots", tmp_path / "faces")
    assert len(list(tmp_path.glob("faces/*.jpg"))) == 2 * snapshots


def test_a_mistyped_person_gets_the_near_matches(log):
    write(log, record("Zoey"), record("Ada Lovelace"))
    said = run("log", log, "--person", "Zoe")
    assert said.stdout == "" and '"Zoey" or "Zoë"' in said.stderr
    assert '"Ada Lovelace"' in run("log", log, "--person", "ada").stderr


def test_erasing_takes_a_name_out_of_every_text(tmp_path):
    texts = [
        ("fault", "rules-in-doubt", "not reloaded: line 4: people.Ada O'Neil: unknown key"),
        ("fault", "rules-in-doubt", "Cannot declare ('people', 'ada o\u2019neil') twice"),
        ("fault", "rules-in-doubt", '"Ada O\'Neill, Bo" is read as one name'),
        ("started", "replay", "replay of clips/Ada_O'Neil.mp4"),
        ("reloaded", "reload", 'model 1; lost access: "Bo", "Ada O\'Neil", "Cy"'),
        ("fault", "camera-lost", "camera lost"),
    ]
    write(log := tmp_path / "log.sqlite", *(Record(Event(*text), NOW, "model") for text in texts))
    assert "Erased 5" in run("log", log, "--erase", "Ada O'Neil").stdout
    assert b"neil" not in log.read_bytes().lower()
    assert [each["reason"] for each in lines("log", log)[-2:]] == [
        'model 1; lost access: "Bo", (a name was erased), "Cy"',
        "camera lost",
    ]


@pytest.mark.parametrize("name", ["door.toml", "door.ONNX", "other.sqlite"])
def test_an_export_replaces_no_file_of_a_door(log, name):
    (path := log.with_name(name)).write_text("kept")
    assert "would be lost" in refusal("log", log, "-o", path) and path.read_text() == "kept"
