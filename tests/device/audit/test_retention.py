from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from facevote_access.events import Event, Record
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
