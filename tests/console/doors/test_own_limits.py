"""What a door refuses by itself is shown by id, and outlives its device."""

import itertools

import pytest
from bs4 import BeautifulSoup

from consoles import ADA, BEN, Form, traces, words_on
from facevote_console.doors import own_rules
from facevote_device.admin.revoking import revoke
from in_process_door import SETTINGS, InProcessDoor


@pytest.fixture
def new_pi(local, front, tmp_path):
    numbers = itertools.count()
    return lambda more="": InProcessDoor(
        local, tmp_path / f"pi{next(numbers)}", settings=SETTINGS + more, id=front.id
    ).sync()


def limit(door, settings):
    door.sync().config.write_text(SETTINGS + settings)
    return door.sync()


def lift_forms(owner, door):
    page = BeautifulSoup(owner.page(f"/doors/{door.id}"), "html.parser")
    return [Form(owner, form) for form in page.select("#inherited-limits form")]


def access(local, person):
    return local.get(f"people/{person}/access")[0]["code"]


def test_a_revocation_at_the_door_is_shown_and_outlives_a_new_pi(
    local, front, member, owner, new_pi
):
    (ada, pin), (_, bobs) = member("Ada"), member("Bob")
    revoke("Ada", front.sync().config)
    assert front.sync().present(pin=pin) == access(local, ada) == "revoked"
    local.change(ada, name="Ada King")
    assert "Ada King: never (revoked at the door)" in words_on(owner.page(f"/doors/{front.id}"))
    (found,) = own_rules.limits_on(local.site, ada)
    assert found.words == "Front door refuses them, by its own rules."

    second = new_pi()
    assert [second.present(pin=pin), second.present(pin=bobs)] == ["revoked", "pin"]
    assert access(local, ada) == "revoked"
    assert [each.is_inherited for each in own_rules.limits_on(local.site, ada)] == [True]
    local.restart()
    assert new_pi().present(pin=pin) == "revoked"


def test_limits_add_up_over_devices_and_are_lifted_one_by_one(local, front, member, owner, new_pi):
    (_, ada), (_, bob), (gone, _) = member("Ada"), member("Bob"), member("Quillfeather")
    limit(front, "[people.Ada]\nexpires = 2030-01-01\n[people.Quillfeather]\nhours = []\n")
    second = new_pi()
    old_tab = lift_forms(owner, front)[-1]
    revoke("Bob", second.config)
    second.sync()
    local.call("DELETE", f"people/{gone}")
    third = new_pi()
    assert [third.present(pin=ada), third.present(pin=bob)] == ["expired", "revoked"]
    assert traces(local.root, b"Quillfeather") == []
    assert old_tab.send().status_code == 409
    assert "Ada: only until the end of Tue 1 Jan 2030" in words_on(owner.page(f"/doors/{front.id}"))

    lift_forms(owner, front)[0].save()
    assert [third.sync().present(pin=ada), third.present(pin=bob)] == ["pin", "revoked"]
    assert local.get("changes")[0]["person_id"]
    lift_forms(owner, front)[-1].save()
    assert third.sync().present(pin=bob) == "pin" and lift_forms(owner, front) == []


def test_usual_hours_exceptions_and_modes_are_inherited(local, front, member, new_pi):
    (_, ada), (_, bob) = member("Ada"), member("Bob")
    guest = local.call("POST", "passes", {"name": "Gus", "ends": "2030-01-09"})["code"]
    settings = """
        [access]
        timezone = "Europe/Berlin"
        hours = ["Mon-Fri 14:00-18:00"]
        [people.Bob]
        hours = ["always"]
        [modes]
        card_and_pin = ["Tue 14:00-15:00"]
    """
    limit(front, settings)
    second, (_, late) = new_pi(), member("Joined later")
    second.sync()

    def outcomes():
        return [*(second.present(pin=pin) for pin in (ada, late, bob)), second.present(pass_=guest)]

    assert outcomes() == ["outside-hours", "outside-hours", "pin", "not-started"]
    local.time.advance(hours=1, minutes=30)  # 14:30 in Berlin
    assert outcomes() == ["pin", "pin", "pin", "pass"]
    local.time.advance(days=1)
    assert outcomes() == ["second-factor"] * 3 + ["expired"]
    local.time.advance(days=175, hours=3)  # 18:30 in Berlin's summer
    assert outcomes()[0] == "outside-hours"


def test_a_limit_is_kept_for_someone_who_is_away_when_the_device_goes(local, front, member, new_pi):
    ada, pin = member("Ada")
    revoke("Ada", front.sync().config)
    front.sync()
    local.change(ada, groups=[])
    front.sync().sync()
    second = new_pi()
    local.change(ada, groups=[1])
    assert second.sync().present(pin=pin) == "revoked"


def test_a_device_with_no_limits_leaves_none(local, front, owner, new_pi):
    new_pi()
    assert "former device" not in owner.page(f"/doors/{front.id}")


def test_a_door_that_is_too_old_to_report_its_limits_says_so(front, owner):
    front.sync(has_own_rules=True, is_time_known=None)
    assert "A new device would not have them" in owner.page(f"/doors/{front.id}")


def test_a_refusal_at_the_door_wins_and_outlives_a_rename(local, front):
    ada, ben = local.add("Ada", ADA), local.add("Ben", BEN)
    revoke("Ada", front.sync().config)
    limit(front, "[people.Ben]\nhours = []\n")
    local.change(ada, name="Ada King")
    assert not (front.sync().admits(ada) or front.admits(ben))
    assert [access(local, ada), access(local, ben)] == ["revoked", "outside-hours"]
