from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from facevote_access.events import Event, Record
from facevote_device.audit.journal import MAX_WAITING, Journal
from facevote_device.audit.log import AuditLog
from facevote_device.audit.writer import LogWriter
from facevote_device.settings.schema import Log
from support import lines

START = datetime(2030, 1, 1, tzinfo=UTC)


@pytest.fixture
def run_on(tmp_path):
    """Start the door's log on a day, add some events, and return the days that it then holds."""

    def run_on(day, events=1, **retention):
        now, path = START + timedelta(day), tmp_path / "log.sqlite"
        with closing(LogWriter(path, Log(**retention), lambda: now, print)) as writer:
            for _ in range(events):
                writer.put(Record(Event("granted", "face", str(day)), now, "model"))
            writer.tidy()
        return [int(each["reason"]) for each in lines("log", path)]

    return run_on


def test_by_age_and_by_count(run_on):
    run_on(-21_000)  # an unset clock's events leave by count alone
    assert [run_on(day, days=20) for day in range(25)][-1] == [-21_000, *range(5, 25)]
    assert run_on(25, 150, max_events=100) == [25] * 100


@pytest.mark.parametrize("wrong", [100, 3650, 100_000, -21_000])
def test_a_jump_of_the_clock_loses_no_history(run_on, wrong):
    for day in range(30):
        run_on(day)
    for _ in range(20):  # restarts, while it is wrong
        run_on(wrong, 0)
    assert run_on(30) == list(range(31))


def test_after_months_without_power_pruning_catches_up(run_on):
    run_on(0, days=40)
    assert run_on(100, days=40) == [0, 100]
    assert [run_on(day, days=40) for day in range(101, 201)][-1] == list(range(161, 201))


class PairedLog:
    """The log of a door with a console, on a day that the test sets."""

    def __init__(self, path, **retention):
        self.path, self.retention, self.now = path, Log(**retention), START

    def add(self, kind, count=1, is_time_known=True):
        known = self.now if is_time_known else None
        writer = LogWriter(self.path, self.retention, lambda: known, print, lambda: True)
        with closing(writer):
            for _ in range(count):
                writer.put(Record(Event(kind, "pin", kind), self.now, "model"))
            writer.tidy()
            self.last_live_event = writer.last_live_event()
        with closing(AuditLog(self.path)) as log:
            self.rows = list(log.rows())
        return Counter(row.event for row in self.rows)

    def send(self, kind):
        with closing(AuditLog(self.path)) as log:
            log.mark_sent([row for row in self.rows if row.event == kind])


def test_by_count_sent_events_go_first_and_an_unsent_alarm_never(tmp_path):
    log = PairedLog(tmp_path / "log.sqlite", max_events=100)
    log.add("alarm", 120)
    log.add("denied", 40)
    log.add("granted", 60)
    log.send("granted")
    assert log.add("exit", 50) == {"alarm": 120, "denied": 40, "granted": 10, "exit": 50}
    assert log.add("exit", 30) == {"alarm": 120, "denied": 20, "exit": 80, "fault": 1}
    assert log.add("stopped")["fault"] == 1 and "dropped: 21," in log.rows[-1].reason
    assert log.last_live_event == ("stopped", "stopped")
    log.send("alarm")
    log.send("fault")
    assert log.add("exit") == {"denied": 18, "exit": 81, "stopped": 1, "fault": 1}
    assert "dropped: 1," in log.rows[-1].reason


def test_by_age_an_unsent_alarm_stays_and_nothing_goes_while_time_is_unknown(tmp_path):
    log = PairedLog(tmp_path / "log.sqlite", days=20)
    log.add("alarm")
    log.add("denied")
    for day in range(25):
        log.now = START + timedelta(day)
        assert log.add("exit", 0, is_time_known=False) == {"alarm": 1, "denied": 1}
    for day in range(25, 50):
        log.now = START + timedelta(day)
        left = log.add("exit", 0)
    assert left == {"alarm": 1, "fault": 1}


def test_an_alarm_outlasts_other_events_that_wait_for_the_disk(tmp_path):
    journal, path = Journal(print), tmp_path / "log.sqlite"
    journal.note(Record(Event("alarm", "duress", "a duress PIN"), START, "model"))
    for _ in range(MAX_WAITING + 5):
        journal.note(Record(Event("exit", "exit-button", "exit"), START, "model"))
    journal.use(LogWriter(path, Log(), lambda: START, print))
    journal.close()
    assert Counter(x["event"] for x in lines("log", path)) == {"alarm": 1, "exit": MAX_WAITING - 1}
