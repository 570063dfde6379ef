"""Evacuating the site: its end, old pages, and what each door has confirmed."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from facevote_access.open_messages import OpenState
from facevote_console.doors import evacuation
from in_process_door import InProcessDoor


@pytest.fixture
def line(owner):
    def read(door):
        page = BeautifulSoup(owner.page("/evacuation"), "html.parser")
        return page.find(id=f"door-{door.id}").get_text(" ", strip=True)

    return read


def until(door):
    return door.sync().setup.rules.site.opening.evacuation_until


def test_it_ends_after_two_hours_unless_it_is_renewed(local, front, attention):
    ends = local.call("POST", "evacuation")["evacuation"]["ends"]
    local.time.advance(minutes=90)
    assert local.call("POST", "evacuation")["evacuation"]["ends"] == ends
    local.call("POST", "evacuation/renew")
    local.time.advance(minutes=119)
    local.restart()
    assert f"{until(front):%H:%M}" == "15:30"
    local.time.advance(minutes=1)
    assert local.get("evacuation")["evacuation"] is None
    assert local.api.post("evacuation/renew").status_code == 409
    evacuation.follow_clock(local.site)
    assert until(front) is None
    kinds = [each["kind"] for each in local.get("changes", limit=3)]
    assert kinds == ["evacuation-ran-out", "evacuation-renewed", "evacuation-started"]


def test_a_clock_that_is_put_right_leaves_no_long_release(local, front):
    local.clock.error = timedelta(hours=9)
    local.call("POST", "evacuation")
    local.clock.error = timedelta()
    evacuation.follow_clock(local.site)
    assert until(front) == local.time.now + timedelta(hours=2)


def test_an_old_page_cannot_end_or_renew_a_later_one(local, front, owner):
    owner.form("/evacuation").save()
    all_clear, renew = (
        owner.form("/evacuation", f"/evacuation/{x}") for x in ("all-clear", "renew")
    )
    local.call("DELETE", "evacuation")
    assert renew.send().status_code == 409 and until(front) is None
    local.call("POST", "evacuation")
    assert all_clear.send().status_code == 409 and until(front)
    owner.form("/evacuation", "/evacuation/all-clear").save()
    assert until(front) is None


def test_each_door_counts_only_once_it_has_confirmed(
    local, front, line, attention, cut_off, tmp_path
):
    old = InProcessDoor(local, tmp_path / "old", "Old door").sync(opening=None)
    assert "until it is upgraded" in line(old) and "ends its open hours" in line(front.sync())
    assert set(local.call("POST", "evacuation")["unconfirmed"]) == {front.id, old.id}
    assert "not confirmed" in line(front)
    front.sync()
    old.sync(opening=None)
    assert "has confirmed" in line(front) and "until it is upgraded" in line(old)
    assert "Not confirmed by Old door." in attention("urgent")

    cut_off(front)
    assert "gone offline since" in line(front)
    assert local.call("DELETE", "evacuation")["unconfirmed"] == [front.id]
    assert "not confirmed the all-clear" in line(front)


def test_a_release_is_claimed_only_on_the_doors_word(local, front, line, attention, cut_off):
    local.call("PATCH", f"doors/{front.id}", {"may_stand_open": True, "on_fire": "release"})
    front.sync(allows_unlock=False)
    assert "would not" in line(front) and "will not stand open in a fire" in attention()
    local.call("POST", "evacuation")
    assert "not released" in line(front.sync())
    assert "Released" in line(front.sync(opening=OpenState("evacuation")))
    cut_off(front)
    local.call("DELETE", "evacuation")
    assert "go on with the evacuation" in attention("urgent")


@pytest.mark.parametrize("where", ["console", "door"])
def test_a_door_that_is_not_released_has_one_reason(local, front, line, where):
    local.call("PATCH", f"doors/{front.id}", {"may_stand_open": True, "on_fire": "release"})
    local.call("POST", f"doors/{front.id}/lock")  # an earlier one is no reason
    local.call("POST", "evacuation")
    assert "not released: it has not said why." in line(front.sync())
    front.sync(opening=OpenState(until=until(front)))
    assert "not released: its lock has yet to answer." in line(front)
    if where == "console":
        local.call("POST", f"doors/{front.id}/lock")
    else:
        front.saw("locked", "lock-now")
    assert "not released: it was told to lock." in line(front.sync())


def test_a_door_that_stays_locked_is_sent_no_unlock(local, front):
    local.call("PATCH", f"doors/{front.id}", {"may_stand_open": True, "on_fire": "stay-locked"})
    local.call("POST", "evacuation")
    front.sync()
    for verb in ("unlock", "hold"):
        refusal = local.api.post(f"doors/{front.id}/{verb}", json={"minutes": 5})
        assert refusal.status_code == 409 and "all-clear" in refusal.text
    assert front.sync().commands == []
