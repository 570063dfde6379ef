"""Who may let a door stand open, and what the pages claim about it."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from consoles import secret_on, words_on
from facevote_access.hours import DAYS
from facevote_access.open_messages import OpenState
from facevote_console.auth import tokens
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor

OFFICE = ["Mon-Fri 08:00-18:00"]


def patch(door, **changes):
    return door.console.api.patch(f"doors/{door.id}", json=changes)


def told(door):
    return door.sync().setup.rules.site.opening


@pytest.fixture
def office(front, member):
    """A door with open hours, in which the clock stands."""
    member("Ada")
    assert patch(front, may_stand_open=True, unlock_hours=OFFICE).is_success
    return front.sync()


def reports(door, **state):
    until = door.console.time.now + timedelta(hours=6)
    return door.sync(opening=OpenState(until=until, **state), checks_pictures=True, needs_turn=True)


def test_nothing_stands_open_without_an_owners_word(local, front):
    manager = local.client(tokens.add_token(local.site, TERMINAL, "desk", "manager"))
    for change in ({"may_stand_open": True}, {"on_fire": "stay-locked"}):
        assert manager.patch(f"doors/{front.id}", json=change).status_code == 403
    assert patch(front, unlock_hours=OFFICE).status_code == 409
    assert patch(front, on_fire="release").status_code == 409
    assert local.api.post(f"doors/{front.id}/hold", json={"minutes": 5}).status_code == 409
    assert not told(front).may_stand_open

    patch(front, may_stand_open=True)
    assert manager.patch(f"doors/{front.id}", json={"unlock_hours": OFFICE}).is_success
    assert (told(front).hours, told(front).first_person_in) == (tuple(OFFICE), True)


def test_a_faulty_change_changes_nothing(local, front):
    for hours in (["always", "soon"], ["Mon 9-5"], ["soon"], "Mon", [7], None):
        assert patch(front, may_stand_open=True, unlock_hours=hours).status_code == 400, hours
    assert patch(front, may_stand_open=True, on_fire="explode").status_code == 400
    assert not front.state["may_stand_open"]


def test_open_hours_are_written_as_a_groups_are(local, office):
    good = [[], ["always"], ["Daily"], ["daily 00:00-24:00"], ["Mon-Fri", "Sat-Sun"], ["Fri-Mon"]]
    good += [["8:00 \N{EN DASH} 18:00"], ["monday,wed 22:00-02:00"], ["06:00-06:00 next day"]]
    bad = [["Mon 9:00-5:00"], ["Mon", "08:00-18:00"], [""], ["Mon"] * 201]
    for number, hours in enumerate(good + bad):
        rule = {"name": f"Group {number}", "doors": [office.id], "hours": hours}
        assert local.api.post("groups", json=rule).is_success == (hours in good), hours
        assert patch(office, unlock_hours=hours).is_success == (hours in good), hours
        assert (told(office).hours == tuple(hours)) == (hours in good)


def test_a_card_promises_no_end_at_a_midnight_that_brings_none(local, office, card, cut_off):
    def words(**state):
        midnight = local.time.now + timedelta(hours=12)
        return card(office.sync(opening=OpenState(until=midnight, **state)))[1]

    patch(office, unlock_hours=["always"])
    assert "Unlocked until Tue 00:00" in words(cause="open-hours")
    patch(office, first_person_in=False)
    assert "ended early. They can begin again then." in words(is_ended=True)
    assert "Unlocked day and night" in words(cause="open-hours")
    cut_off(office)
    assert "It may be standing open, also after Tue 00:00" in card(office)[1]
    office.is_cut_off = False
    local.call("POST", "holidays", {"name": "Feast", "day": "2030-01-08"})
    assert "Unlocked until Tue 00:00" in words(cause="open-hours")


def test_a_hold_needs_an_end_and_a_door_that_would_take_it(local, office, cut_off):
    def hold(minutes=5):
        return local.api.post(f"doors/{office.id}/hold", json={"minutes": minutes})

    assert {hold(x).status_code for x in (0, -1, 721, 1e300, "soon", "nan", None)} == {400}
    assert hold(720).status_code == 202
    assert [(x.verb, x.minutes) for x in office.sync().commands] == [("hold", 720)]
    for facts, words in (
        ({"opening": None}, "upgrade"),
        ({"allows_unlock": False}, "remote_unlock"),
        ({"opening": OpenState(obstacle="clock-not-set")}, "the time"),
    ):
        office.sync(**facts)
        assert words in hold().json()["detail"]
    cut_off(office.sync())
    assert hold().status_code == 409


def test_a_door_that_nobody_has_is_not_said_to_lack_the_owners_word(local, front, owner, attention):
    page = f"/doors/{front.id}"
    front.sync(opening=OpenState(obstacle="no-access"))
    patch(front, may_stand_open=True, unlock_hours=OFFICE)
    assert "just now: it has yet to take in the latest changes" in words_on(owner.page(page))
    front.sync(opening=OpenState(obstacle="no-access"))
    refusal = local.api.post(f"doors/{front.id}/hold", json={"minutes": 5}).json()["detail"]
    for words in (refusal, attention(), words_on(owner.page(page))):
        assert "give it to a group" in words and "owner's confirmation" not in words


def test_a_hold_is_apart_from_the_hours_and_a_refreshed_page_may_send_one(local, office, owner):
    path = f"/doors/{office.id}"
    page = BeautifulSoup(owner.page(path), "html.parser")
    section = page.find("select", attrs={"name": "minutes"}).find_parent("section")
    assert section.h2.text == "Hold it open now" and section.find_parent(attrs={"data-live": True})
    local.call("POST", f"doors/{office.id}/lock")
    office.sync()
    assert owner.form(path, f"{path}/hold").send().status_code == 303


@pytest.mark.parametrize("ending", ["lock", "lock-down", "evacuation"])
def test_a_hold_from_before_an_ending_opens_nothing(local, office, owner, ending):
    old_form = owner.form(f"/doors/{office.id}", f"/doors/{office.id}/hold")
    local.call("POST", f"doors/{office.id}/hold", {"minutes": 5})  # it waits for the door's poll
    if ending == "lock-down":
        patch(office, locked_down=True)
        patch(office, locked_down=False)
    elif ending == "lock":
        local.call("POST", f"doors/{office.id}/lock")
    else:
        local.call("POST", "evacuation")
        local.call("DELETE", "evacuation")
    assert "hold" not in [each.verb for each in office.sync().commands]
    assert told(office).locked_at
    assert old_form.send().status_code == 409


def test_the_word_ends_with_the_device(local, office, owner, attention, tmp_path):
    page, action = (f"/doors/{office.id}/{x}" for x in ("open-hours", "standing-open"))
    patch(office, may_stand_open=False)
    old_form = owner.form(page, action)
    patch(office, may_stand_open=True)
    new = InProcessDoor(local, tmp_path / "new", id=office.id)
    assert not told(new).may_stand_open
    assert "will not stand open in its open hours: no owner" in attention()

    assert old_form.send(continuous="on", no_fire_door="on").status_code == 409
    assert owner.form(page, action).send(continuous="on").status_code == 400
    assert "then takes effect: open hours of Mon" in words_on(owner.page(page))
    owner.form(page, action).save(continuous="on", no_fire_door="on")
    assert told(new).may_stand_open and "stand open" not in attention()


def test_a_manager_is_shown_no_owners_form(local, front, owner):
    link = secret_on(owner.do("/settings/accounts", name="Mia", role="manager"))
    manager = local.browser(link)
    assert "Ask an owner" in manager.page(f"/doors/{front.id}/open-hours")
    assert "/on-fire" not in manager.page(f"/doors/{front.id}")


def test_an_old_form_changes_only_what_was_edited(local, office, owner):
    page = f"/doors/{office.id}/open-hours"
    first, second, third = (owner.form(page) for _ in range(3))
    first.save(friday="08:00-12:00")
    second.save(first_person_in=[])
    assert told(office).hours == ("Mon-Thu 08:00-18:00", "Fri 08:00-12:00")
    assert not told(office).first_person_in
    assert third.send(saturday="08:00-12:00").status_code == 409
    said = words_on(owner.page("/history?show=changes"))
    assert "changed a door's open hours" in said and "with nobody in" in said


def night_form(owner, form, **typed):
    """Send hours that must not be saved yet. Return the form that asks, and its sentence."""
    address = form.send(**typed).headers["location"]
    page = BeautifulSoup(owner.page(address), "html.parser")
    sentence = page.find("input", attrs={"name": "night"})["value"]
    assert sentence in page.text and "Nothing is saved yet" in page.text
    return owner.form(address, form.action), sentence


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("08:00-12:00, 01:00-05:00", ": Mon 01:00 to 05:00 (1 am to 5 am)."),
        ("17:00-09:00", ": Mon 17:00 to 09:00 the next day (5 pm to 9 am)."),
        ("12:00-22:01", ": Mon 12:00 to 22:01 (noon to 10:01 pm)."),
        ("00:30-18:00", ": Mon 00:30 to 18:00 (12:30 am to 6 pm)."),
        ("all day", ": Mon all day and all night."),
    ],
)
def test_hours_at_night_are_saved_only_once_confirmed(office, owner, typed, words):
    form = owner.form(f"/doors/{office.id}/open-hours")
    form, sentence = night_form(owner, form, monday=typed, first_person_in=[])
    assert sentence == f"The door would stand unlocked at night, even with nobody in{words}"
    form, _ = night_form(owner, form)  # with no tick
    assert (told(office).hours, told(office).first_person_in) == (tuple(OFFICE), True)
    assert "Saved." in form.save(night=sentence)
    assert told(office).hours != tuple(OFFICE) and not told(office).first_person_in


def test_a_tick_counts_only_for_the_night_that_it_named(office, owner):
    page = f"/doors/{office.id}/open-hours"
    form, sentence = night_form(owner, owner.form(page), monday="18:00-23:00")
    form, sentence = night_form(owner, form, night=sentence, friday="17:00-09:00")
    form, sentence = night_form(owner, form, night=sentence, first_person_in=[])
    form, sentence = night_form(owner, form, night=sentence, **dict.fromkeys(DAYS, "all day"))
    assert "every day, all day and all night" in sentence and told(office).hours == tuple(OFFICE)
    assert "Saved." in form.save(**dict.fromkeys(DAYS, "05:00-22:00"))
    assert owner.get(f"{page}?hours=soon").status_code == 400


def test_a_night_that_the_door_has_is_not_asked_for_again(office, owner):
    assert patch(office, unlock_hours=["Fri 20:00-02:00"]).is_success
    owner.form(f"/doors/{office.id}/open-hours").save(friday="18:00-01:00")
    assert told(office).hours == ("Fri 18:00-01:00",)


def test_a_card_says_only_what_the_door_has_reported(local, office, card, attention):
    assert "Locked" in card(office)[1] and "Lock now" not in card(office)[1]
    assert "once a member comes in" in card(reports(office, is_waiting=True))[1]
    tone, words = card(reports(office, cause="open-hours"))
    assert tone == "info" and "Unlocked until 18:00" in words and "Lock now" in words
    assert attention() == "Nobody would hear of an alarm, unless they had the console open."

    local.call("POST", f"doors/{office.id}/lock")
    tone, words = card(office)
    assert tone == "warn" and "Unlocked until 18:00" in words and "not confirmed" in words
    assert "though it was told to lock" in attention("urgent")
    tone, words = card(reports(office, is_ended=True))
    assert tone == "good" and "ended early" in words


def test_a_door_that_is_offline_may_be_standing_open(local, office, card, cut_off):
    cut_off(reports(office, is_waiting=True))
    assert "It may be standing open until 18:00" in card(office)[1]
    assert "Lock now" in card(office)[1]
    local.time.advance(hours=6)
    assert "standing open" not in card(office)[1]

    office.is_cut_off = False
    office.sync()
    local.call("POST", f"doors/{office.id}/hold", {"minutes": 480})
    cut_off(office.sync())
    assert "until Tue 02:00" in card(office)[1]  # though it never said that it took the hold
    local.restart()
    assert "until Tue 02:00" in words_on(local.owner().page("/"))


def test_the_answer_to_a_hold(local, office, card):
    def held():
        local.call("POST", f"doors/{office.id}/hold", {"minutes": 5})
        return office

    held().saw("locked", "hold")  # the end of an earlier one
    assert "Waiting for its answer" in card(office)[1]
    office.saw("denied", "locked-down")
    assert "It refused the hold asked for at 12:00:00: it is locked down" in card(office)[1]
    local.call("POST", f"doors/{office.id}/unlock")
    assert "Asked to unlock" in card(office)[1] and "refused" not in card(office)[1]
    held()
    local.time.advance(seconds=5.5)
    assert "did not confirm the hold" in card(office)[1]


def test_now_says_when_open_hours_cannot_work(office, attention):
    office.sync(opening=None)
    assert "open hours: it needs an upgrade" in attention("warning")
    office.sync(allows_unlock=False)
    assert "remote_unlock" in attention("warning")


def test_a_lagging_door_may_open_too_much(local, office, attention, cut_off):
    cut_off(office)
    local.call("POST", "holidays", {"name": "Feast", "day": "2030-01-08"})
    assert "stand open by its former hours" in attention("urgent")
    patch(office, may_stand_open=False)
    assert "stand open, though it no longer should" in attention("urgent")
