"""No clock hides an alarm, or has anything deleted early."""

from datetime import UTC, datetime, timedelta

import pytest

from consoles import words_on
from facevote_console.history import history
from facevote_console.history.history import Filter
from facevote_console.history.pruning import prune
from in_process_door import InProcessDoor


@pytest.fixture
def door(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


def codes(local, **wanted):
    return [each.code for each in history.events(local.site, Filter(**wanted), 100)]


def pass_days(local, days):
    for _ in range(days):
        local.time.advance(days=1)
        prune(local.site)


@pytest.mark.parametrize("is_still_slow", [True, False])
def test_an_alarm_from_a_slow_clock_is_listed_first_and_kept(local, door, is_still_slow):
    door.saw("alarm", "held-open")
    local.time.advance(minutes=5)
    slow = local.time.now - timedelta(days=200)
    if is_still_slow:
        door.sync(clock=slow.timestamp())
    door.saw("alarm", "duress", time=slow)
    door.saw("opened", "contact", time=slow)
    prune(local.site)
    assert sorted(codes(local)) == ["duress", "held-open"]
    assert codes(local, topic="alarm", door=door.id) == ["duress", "held-open"]
    page = words_on(local.owner().page("/history?show=alarm&since=2030-01-07&until=2030-01-07"))
    assert page.index("Duress") < page.index("Held-open")
    assert ("clock was wrong" if is_still_slow else "reached the console today 12:05") in page

    pass_days(local, 89)
    assert len(codes(local)) == 2
    pass_days(local, 2)
    assert codes(local) == []


def test_an_alarm_that_a_cut_link_held_up_is_still_found_at_its_own_time(local, door):
    door.saw("alarm", "forced-open", time=local.time.now - timedelta(hours=9))
    night = "/history?show=alarm&since=2030-01-07&until=2030-01-07&until_time="
    assert "Forced-open" in local.owner().page(night + "03:00")
    assert "Forced-open" not in local.owner().page(night + "02:59")


def test_pages_of_alarms_miss_none(local, door):
    for number in range(7):
        door.saw("alarm", str(number), time=local.time.now - timedelta(days=number % 3))
        local.time.advance(seconds=number % 2)
    listed, before = [], None
    while page := history.events(local.site, Filter("alarm"), 2, before):
        listed, before = listed + [each.code for each in page], page[-1].id
    assert listed == list("6543210")


def test_nothing_is_deleted_for_its_age_while_the_time_is_unknown(local, door):
    local.call("PATCH", "settings", {"snapshots": True, "days": 1, "snapshot_days": 1})
    local.call("POST", "passes", {"name": "Guest", "ends": "2030-01-07", "doors": [door.id]})
    door.saw("denied", "unknown", snapshot=b"a face")
    local.time.advance(days=9)

    def counts():
        return [len(local.sql(f"SELECT 1 FROM {x}")) for x in ("events", "snapshots", "passes")]

    local.clock.known = False
    prune(local.site)
    assert counts() == [1, 1, 1]
    local.clock.known = True
    prune(local.site)
    assert counts() == [0, 0, 0]


def test_what_came_under_a_slow_console_is_dated_once_the_time_is_known(local, door):
    true = local.time.now
    local.clock.known, local.clock.error = False, timedelta(days=-200)
    door.saw("denied", "right", time=true - timedelta(hours=1))
    door.saw("denied", "unset", time=datetime(1970, 1, 2, tzinfo=UTC))
    door.saw("denied", "fast", time=true + timedelta(days=999))
    door.saw("alarm", "duress", time=true + local.clock.error)
    local.clock.known, local.clock.error = True, timedelta()
    prune(local.site)
    found = {each.code: each for each in history.events(local.site, Filter(), 9)}
    assert found["right"].at == true - timedelta(hours=1)
    assert found["unset"].at == found["fast"].at == found["duress"].received == true


def test_the_last_time_that_there_is_breaks_no_page(local, door):
    local.call("PATCH", "settings", {"timezone": "Asia/Tokyo"})
    door.saw("alarm", "held-open", time=datetime(9999, 12, 31, 23, tzinfo=UTC))
    assert "clock was wrong" in local.owner().page("/history?show=alarm")
