"""Whatever happens to its file, the log tells the truth and the way out works."""

import shutil
import sqlite3
import threading
from contextlib import closing, contextmanager

import pytest

from doors import WIRING, SteppedDoor, history
from facevote_device.audit import journal
from facevote_device.audit.writer import LogWriter
from support import is_private, lines, refusal, wait_until


@pytest.fixture
def log(config, pins):
    config.write_text(WIRING + "[exit_button]\npin = 27\n")
    return config.with_name("log.sqlite")


def story(log, *kinds):
    return [(each["event"], each["code"]) for each in lines("log", log) if each["event"] in kinds]


def at_rest(log):
    """The door has written all that it had, and closed the file."""
    wait_until(lambda: log.exists() and story(log, "locked") and not list(log.parent.glob("*-wal")))


def replace(log):
    shutil.copy(log, other := log.with_name("other"))
    other.replace(log)


def put_another_database(log):
    with closing(sqlite3.connect(other := log.with_name("other"))) as database:
        database.execute("CREATE TABLE recipes (name)")
    other.replace(log)


def spoil_the_events(log):
    with log.open("r+b") as file:
        file.seek(4096)
        file.write(b"\xff" * 4096)


@pytest.mark.parametrize(
    ("harm", "words", "is_kept"),
    [
        (lambda log: log.unlink(), "deleted", False),
        (lambda log: log.rename(log.with_name("last-year")), "deleted", False),
        (lambda log: log.write_bytes(b""), "deleted", False),
        (replace, "replaced", False),
        (put_another_database, "replaced", True),
        (lambda log: log.write_bytes(b"junk" * 999), "damaged", True),
        (spoil_the_events, "damaged", True),
    ],
)
def test_the_log_mends_itself(model, config, log, harm, words, is_kept):
    with SteppedDoor(model, config) as door:
        door.visit(5)
        at_rest(log)
        harm(log)
        harmed = log.read_bytes() if is_kept else None
        assert door.visit(12) == "granted"
        assert lines("log", log, "--event", "granted")[-1]["person"] == "s12"
    assert [words in each["reason"] for each in lines("log", log, "--event", "fault")] == [True]
    kept = [each for each in log.parent.glob("log.sqlite.corrupt-*") if each.name[-1].isdigit()]
    assert [each.read_bytes() for each in kept] == [harmed] * is_kept
    assert is_private(log)


def test_an_older_copy_put_over_the_log_is_a_fault(model, config, log):
    SteppedDoor(model, config).door.close()
    older = log.read_bytes()
    with SteppedDoor(model, config) as door:
        door.visit(5)
        at_rest(log)
        log.write_bytes(older)
        door.wait_for("fault", "was replaced")


def test_a_log_deleted_while_someone_reads_it(model, config, log):
    with SteppedDoor(model, config) as door:
        door.visit(5)
        with closing(sqlite3.connect(log)) as reader:
            reader.execute("SELECT * FROM events").fetchall()
            door.visit(5)
            log.unlink()
            assert door.visit(12) == "granted"
    assert [each["person"] for each in lines("log", log, "--event", "granted")] == ["s12"]


def test_a_corrupt_log_does_not_keep_the_door_from_starting(model, config, log):
    log.write_bytes(b"junk" * 999)
    with SteppedDoor(model, config) as door:
        assert door.visit(12) == "granted"
    assert story(log, "fault", "granted") == [("fault", "log"), ("granted", "face")]


@contextmanager
def locked(log):
    with closing(sqlite3.connect(log)) as rival:
        rival.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def in_the_way(log):
    log.unlink()
    log.mkdir()
    yield
    log.rmdir()


@contextmanager
def foreign(log):
    put_another_database(log)
    before = log.read_bytes()
    yield
    assert log.read_bytes() == before
    log.unlink()


@pytest.mark.parametrize("trouble", [locked, in_the_way, foreign])
def test_with_no_log_the_door_starts_and_lets_people_out_and_writes_that_later(
    model, config, log, pins, trouble
):
    SteppedDoor(model, config).door.close()
    with trouble(log):
        door = SteppedDoor(model, config)
        assert door.visit(12) == "log" and history(pins.pin(17)) == [False]
        pins.pin(27).drive_low()
        door.wait_for("unlocked")
    with door:
        door.wait_for("recovered", "audit log")
        assert door.visit(5) == "granted"
    assert story(log, "granted", "denied", "exit") == [
        ("denied", "log"),
        ("exit", "exit-button"),
        ("granted", "face"),
    ]


@pytest.mark.parametrize("stalls", ["before", "after"])
def test_on_a_slow_disk_no_grant_is_logged_or_announced(
    model, config, log, pins, monkeypatch, stalls
):
    put, disk = LogWriter.put, threading.Event()

    def slowly(writer, record, *rest):
        assert record.event.kind != "granted" or stalls == "after" or disk.wait(30)
        row = put(writer, record, *rest)
        assert record.event.kind != "granted" or disk.wait(30)
        return row

    monkeypatch.setattr(journal, "COMMIT_TIMEOUT", 0.3)
    monkeypatch.setattr(LogWriter, "put", slowly)
    with SteppedDoor(model, config) as door:
        assert door.visit(12) == "log"
        disk.set()
    assert not door.events("granted", "unlocked") and history(pins.pin(17)) == [False]
    assert story(log, "granted", "denied", "fault") == [("denied", "log"), ("fault", "log")]


def test_what_only_the_systems_journal_knew_is_in_the_log(model, config, log, tmp_path):
    with SteppedDoor(model, config) as door:
        door.visit(5)
        at_rest(log)
        at_the_power_cut = log.read_bytes()
    log.write_bytes(at_the_power_cut)
    SteppedDoor(model, config).door.close()
    for _ in range(3):  # as the service tries again
        refusal("door", tmp_path / "gone.onnx", "--config", config)
    killed, failed = (each["reason"] for each in lines("log", log, "--event", "fault"))
    assert "killed" in killed and "did not start: cannot use the model" in failed
