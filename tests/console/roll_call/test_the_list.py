"""Who is on the list, and what the page admits that it cannot know."""

from datetime import timedelta

import pytest

from consoles import words_on
from facevote_access.credentials import Key
from facevote_access.decide import decide
from facevote_access.events import Event
from facevote_access.keys import key_digest
from in_process_door import InProcessDoor
from restores import WITNESSES, back_up, held, restore
from roll_calls import Warden


def page(office, path="/roll-call"):
    return words_on(office.console.owner().page(path))


def gaps(office):
    return office.console.call("GET", "roll-call")["gaps"]


def test_it_lists_who_came_and_was_not_seen_to_leave(office):
    office.comes("Ada", "Ben", "Zoë")
    office.leaves("Ben", "Zoë")
    office.comes("Zoë")
    office.guest_comes("Gus")
    office.comes("Rex", replay=True)
    office.door.saw("denied", "revoked", office.id("Finn"))
    office.door.saw("denied", "outside-hours", office.id("Ada"), way_out=True)

    assert list(office.listed()) == ["Ada", "Gus", "Zoë"]
    assert "3 may be inside" in page(office) and "Guest · In by Front door" in page(office)
    assert "cannot know of anyone who followed someone in" in page(office)
    assert "Ben Left by Front door" in page(office, "/roll-call?show=others")
    found = page(office, "/roll-call?q=zoe")
    assert "Zoë" in found and "Ada" not in found
    assert page(office, "/history").count("Let out") == 2


@pytest.mark.slow
def test_midnight_takes_no_night_shift_off_the_list(office, local):
    office.comes("Day")
    local.time.advance(hours=10)
    office.comes("Night")
    local.time.advance(hours=9)
    assert list(office.listed()) == ["Night"]

    warden = Warden(local.owner())
    warden.begin()
    warden.button("Add", "Day", "/roll-call?show=others").save()
    assert office.listed() == {"Day": False, "Night": False}


@pytest.mark.slow
def test_events_count_by_their_time_and_not_by_their_arrival(office, local):
    earlier = local.time.now
    office.comes("Ada")
    office.leaves("Ada", time=earlier - timedelta(hours=1))
    assert list(office.listed()) == ["Ada"]


@pytest.mark.slow
def test_leaving_that_the_door_took_back_counts_for_nothing(office, local):
    office.comes("Ada")
    office.leaves("Ada", row=50)
    assert office.listed() == {}
    office.door.saw("denied", "lock", office.id("Ada"), row=50)
    assert list(office.listed()) == ["Ada"]
    assert not any(each["way_out"] for each in local.get("events"))


def test_a_door_that_is_marked_logs_its_grants_as_leaving(office, local):
    door, ada = office.door, office.id("Ada")
    pin = local.call("POST", f"people/{ada}/pin", {})["pin"]

    def type_pin():
        local.time.advance(seconds=1)
        rules = door.setup.rules
        key = Key("pin", key_digest("pin", pin, rules.keys.salt))
        event = decide(rules, key, door.clock.known_time()).event
        door.saw("granted", "pin", ada, way_out=event.is_way_out)

    door.sync()
    form = office.warden.browser.form(f"/doors/{door.id}", f"/doors/{door.id}/way-out")
    assert "may count visits as it did before" in form.save(way_out="on")
    type_pin()
    assert list(office.listed()) == ["Ada"]
    door.sync()
    assert door.state["way_out"] and "as it did before" not in page(office, f"/doors/{door.id}")
    type_pin()
    assert office.listed() == {}

    form.save(_once="another")  # it was opened before the mark, and nothing in it was edited
    assert door.state["way_out"]
    local.call("PATCH", f"doors/{door.id}", {"way_out": False})
    assert office.listed() == {}  # what has happened keeps its direction
    assert [x["what"] for x in local.get("changes")[:2]] == [
        "marked a door as a way in",
        "marked a door as a way out",
    ]


@pytest.mark.slow
def test_for_an_older_door_the_mark_counts_from_when_it_was_made(office, local):
    before = local.time.now
    local.time.advance(minutes=5)
    local.call("PATCH", f"doors/{office.door.id}", {"way_out": True})
    office.comes("Ada", "Ben", way_out=None, time=before)
    office.comes("Ben", way_out=None)
    assert list(office.listed()) == ["Ada"]


@pytest.mark.parametrize("witness", WITNESSES)
@pytest.mark.slow
def test_a_restore_makes_no_entrance_a_way_out_again(office, local, witness):
    door = office.door
    local.call("PATCH", f"doors/{door.id}", {"way_out": True})
    door.sync()
    backup = back_up(local)
    local.call("PATCH", f"doors/{door.id}", {"way_out": False})
    door.sync()
    restore(local, backup, witness)
    assert not door.sync().setup.rules.is_way_out
    assert held(local) == [("way-out", "Front door")]


@pytest.mark.slow
def test_it_names_the_doors_that_have_not_reported(office, local, tmp_path):
    front, back = office.door.sync(), InProcessDoor(local, tmp_path / "back", "Back door")
    back.sync()
    assert gaps(office) == {}

    local.time.advance(minutes=5)
    front.sync()
    assert gaps(office) == {"offline": ["Back door"]}
    for path in ("/roll-call", "/roll-call/sheet"):
        assert "whoever came that way may be missing: Back door" in page(office, path)

    back.write_log(Event("granted", "pin", "a PIN", "Walk-in"))
    back.restart()._poll({})
    assert gaps(office) == {"unsent": ["Back door"]}
    back.sync().sync()
    assert gaps(office) == {} and list(office.listed()) == ["Walk-in"]

    front.sync(clock=local.clock.stamp() - 3600)
    back.saw("unlocked", "open-hours", row=50)
    assert gaps(office) == {"wrong-clock": ["Front door"], "stood-open": ["Back door"]}
    local.clock.known = False
    assert "may be the wrong day's list" in page(office)
