"""A console's retention and snapshot settings govern its doors' own logs."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from consoles import traces, words_on
from facevote_access.events import Event, Record
from facevote_access.protocol import Retention
from facevote_console.site import retention
from facevote_console.site.revision_parts import AGREED
from facevote_device.audit import overdue
from facevote_device.audit.writer import LogWriter
from facevote_device.settings.schema import Log
from facevote_device.sync.pruning import Pruner
from in_process_door import SETTINGS, InProcessDoor
from paired_doors import paired_site
from restores import back_up, restore
from support import run

FACE = b"a visitor's face " * 400
OWN = SETTINGS + "[log]\ndays = 365\nsnapshots = true\n"


@pytest.fixture
def front(local, tmp_path):
    local.call("PATCH", "settings", {"days": 30, "snapshots": True, "snapshot_days": 7})
    return InProcessDoor(local, tmp_path / "front", settings=OWN)


def write(door, *ages, kind="denied", log=None):
    """Log a visit, with a snapshot, from so many days ago."""
    now = door.clock.calendar()
    writer = LogWriter(log or door.log, Log(days=3650, snapshots=True), lambda: now, print)
    with closing(writer):
        writer.tidy()  # so that the log has run until now
        for age in ages:
            event = Event(kind, "unknown", f"aged {age} days", snapshot=FACE + b"<%d>" % age)
            writer.put(Record(event, now - timedelta(days=age), ""))
        writer.tidy()


def kept(door):
    """Return the ages of the log's events, and of its snapshots."""
    with closing(sqlite3.connect(door.log)) as db:
        rows = db.execute("SELECT reason, snapshot FROM events ORDER BY id").fetchall()
    ages = [(int(reason.split()[1]), snapshot) for reason, snapshot in rows]
    return [age for age, _ in ages], [age for age, snapshot in ages if snapshot]


def settle(door):
    """Let the door look at its log again, and tell the console."""
    door.console.time.advance(hours=1)
    return door.sync().sync()


def said(local):
    (door,) = local.get("retention")["doors"]
    return door["state"], door["events"], door["snapshots"]


def test_old_events_and_snapshots_leave_the_doors_disk(local, front):
    write(front, 31, 29, 8, 6)
    settle(front)
    assert kept(front) == ([29, 8, 6], [6]) and said(local) == ("within", 0, 0)
    assert not traces(front.folder, b"aged 31", b"<31>", b"<29>", b"<8>")


def test_turning_snapshots_off_deletes_them_whatever_the_door_toml_says(local, front):
    write(front, *[1] * (overdue.AT_ONCE + 1))
    local.call("PATCH", "settings", {"snapshots": False})
    assert said(local)[0] == "unconfirmed"
    front.sync().write_log(Event("denied", "unknown", "aged 0 days", snapshot=FACE))
    assert kept(front)[1] == [] and len(kept(front)[0]) == overdue.AT_ONCE + 2
    assert not traces(front.folder, FACE[:34])


def test_a_door_toml_that_keeps_less_still_does(local, tmp_path):
    door = InProcessDoor(local, tmp_path / "front", settings=SETTINGS + "[log]\ndays = 5\n")
    write(door, 6, 4)
    door.sync().write_log()
    assert kept(door)[0] == [4] and local.get("retention")["doors"][0]["own_days"] == 5


def test_no_event_goes_before_the_console_has_it(local, front):
    front.is_cut_off = True
    write(front, 300, 40)
    write(front, 50, kind="alarm")
    settle(front)
    assert kept(front) == ([300, 40, 50], [])
    assert "Offline" in words_on(local.owner().page("/retention"))
    front.is_cut_off = False
    settle(front)
    assert kept(front)[0] == [] and local.sql("SELECT count(*) FROM events") == [(3,)]


def test_a_door_that_is_paired_as_it_runs_spares_its_own_log_for_a_day(local, front):
    write(front, 10)
    pruner, asked = Pruner(front.clock, was_alone=True), Retention(30, 0, True)
    for hours, snapshots in ((0, [10]), (23, [10]), (1, [])):
        local.time.advance(hours=hours)
        while not pruner.prune(front.log, asked):
            pass
        assert kept(front) == ([10], snapshots)


def test_a_reader_of_the_log_delays_the_doors_word_that_it_is_done(local, front):
    write(front, 1)
    with closing(sqlite3.connect(front.log, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM events").fetchall()
        local.call("PATCH", "settings", {"snapshots": False})
        settle(front)
        assert said(local)[0] == "unconfirmed"
    settle(front)
    assert said(local) == ("within", 0, 0) and not traces(front.folder, FACE[:34])


def test_nothing_goes_for_its_age_while_the_doors_time_is_unknown(local, front):
    write(front, 40, 10)
    local.clock.known = False
    settle(front.become_pi())
    assert kept(front) == ([40, 10], [40, 10]) and said(local)[0] == "time-unknown"


def test_a_jump_of_the_doors_clock_costs_little(local, front):
    write(front, 20, 5)
    settle(front)
    now = front.clock.calendar() + timedelta(days=400)
    while not overdue.delete_some(front.log, Retention(30, 7, True), now):
        pass
    assert kept(front) == ([20, 5], [5])


def test_an_event_from_an_unset_clock_goes_with_the_dated_one_after_it(front):
    write(front, 20_000, 40, 20_001, 3)
    assert kept(settle(front)) == ([20_001, 3], [20_001, 3])


def test_after_an_upgrade_a_door_only_counts_until_an_owner_agrees(local, front):
    with local.site.db.write():
        local.site.db.set_fact(AGREED, None)
    local.call("PATCH", "settings", {"snapshots": False})
    front.sync()
    form = local.owner().form("/retention", "/retention/agree")
    write(front, 100, 40, 3)
    settle(front)
    assert kept(front) == ([100, 40, 3], [100, 40, 3]) and said(local) == ("holds-more", 2, 3)
    assert front.setup.settings.log.snapshots and form.send().status_code == 409
    promised = retention.in_words(local.site)
    local.call("POST", "retention/agreement", {"seen": local.get("retention")["seen"]})
    assert kept(settle(front)) == ([3], [])
    assert len(retention.in_words(local.site)) == len(promised) - 1


def test_a_door_that_is_too_old_to_obey_is_named(local, front):
    promised = retention.in_words(front.sync().console.site)
    front.sync(log=None)
    assert said(local) == ("too-old", None, None)
    assert len(retention.in_words(local.site)) == len(promised) + 1


def test_a_door_tells_a_restored_console_of_shorter_times(local, front):
    backup = back_up(local)
    local.call("PATCH", "settings", {"days": 10, "snapshot_days": 2})
    front.sync()
    restore(local, backup, "the door")
    front.sync()
    assert [local.get("settings")[name] for name in ("days", "snapshot_days")] == [10, 2]


def test_a_log_that_the_console_has_emptied_is_not_taken_for_a_replaced_one(local, front):
    faults = []
    writer = LogWriter(front.log, Log(), front.clock.known_time, faults.append, lambda: True)
    writer.tidy()
    event = Event("denied", "unknown", "aged 40 days")
    writer.put(Record(event, front.clock.calendar() - timedelta(days=40), ""))
    writer.tidy()
    assert kept(settle(front))[0] == []
    writer.tidy()
    assert faults == []


@pytest.mark.slow
def test_a_running_door_obeys_and_says_so(tmp_path, monkeypatch):
    with paired_site(tmp_path, monkeypatch) as site:
        log = site.device.folder / "log.sqlite"
        write(site.device, 40, 20, log=log)
        with site.running():
            site.console.call("PATCH", "settings", {"days": 30})
            site.step_until(lambda: said(site.console) == ("within", 0, 0))
        assert not traces(site.device.folder, b"aged 40", FACE[:34])
        assert traces(site.device.folder, b"aged 20")


@pytest.mark.slow
def test_pairing_sends_a_long_log_whole_and_says_what_will_go(console, tmp_path):
    folder, now = tmp_path / "front", datetime.now(UTC)
    folder.mkdir()
    (folder / "door.toml").write_text('[log]\npath = "door.sqlite"\ndays = 365\n')
    door = SimpleNamespace(log=folder / "door.sqlite", clock=SimpleNamespace(calendar=lambda: now))
    write(door, 300, 200, 1)
    code = console.call("POST", "doors", {"name": "Front door"})["code"]
    said = run("pair", console.url, code, "--into", folder).stdout
    assert "2 events and 3 snapshots" in said and kept(door)[0] == [300, 200, 1]
    assert console.sql("SELECT count(*) FROM events") == [(3,)]
