"""What doors have learnt goes when its ground does, and the face is withheld meanwhile."""

import pytest

from facevote_console.doors import doors
from facevote_console.people import keys, learnt, photos
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from learnt_rows import kept, key_of, sight
from listing import imported


@pytest.fixture
def door(local, front):
    return local.get("doors")[0]["id"]


def withheld(console):
    return {person for (person,) in console.sql("SELECT person FROM disowned_faces")}


def new_pin(console, person):
    keys.give_pin(console.site, TERMINAL, person, is_duress=False)
    return key_of(console, person)["digest"]


def test_a_new_pin_drops_what_the_old_one_confirmed_or_helped_to(local, ada, door):
    old = new_pin(local, ada)
    local.call("POST", f"people/{ada}/cards", {"number": "12345678"})
    card = key_of(local, ada, "card")["digest"]
    sight(local, ada, door, old, is_approved=True)
    sight(local, ada, door, card)
    unaided = {sight(local, ada, door), sight(local, ada, door, card, is_approved=True)}
    new_pin(local, ada)
    assert (kept(local), withheld(local)) == (unaided, {ada})
    assert not local.site.is_trained


def test_dropping_what_only_waited_withholds_nobody(local, ada, door):
    sight(local, ada, door, new_pin(local, ada), state="pending")
    keys.take_away(local.site, TERMINAL, key_of(local, ada)["id"])
    assert (kept(local), withheld(local)) == (set(), set())


def test_each_loss_of_ground_drops_and_withholds(local, ada, door):
    site = local.site
    losses = [
        lambda: learnt.forget(site, TERMINAL, ada),
        lambda: learnt.forget(site, TERMINAL, ada, door),
        lambda: photos.remove(site, TERMINAL, photos.first(site, ada)),
        lambda: learnt.set_learns(site, TERMINAL, ada, False),
        lambda: preferences.change(site, TERMINAL, learns=False),
        lambda: preferences.change(site, TERMINAL, profile="deep"),
        lambda: local.call("DELETE", f"people/{ada}/face"),
    ]
    for number, lose in enumerate(losses):
        preferences.change(site, TERMINAL, learns=True)
        learnt.set_learns(site, TERMINAL, ada, True)
        local.sql("DELETE FROM disowned_faces")
        sight(local, ada, door)
        lose()
        assert (kept(local), withheld(local)) == (set(), {ada}), number


def test_unpairing_drops_that_doors_sightings_and_withholds_nobody_elsewhere(local, ada, door):
    sight(local, ada, door)
    doors.unpair(local.site, TERMINAL, door)
    assert (kept(local), withheld(local)) == (set(), set())


def test_a_list_that_replaces_a_card_drops_what_the_old_one_confirmed(local, ada, door):
    imported(local, "name,card\nAda,12345678")
    sight(local, ada, door, key_of(local, ada, "card")["digest"])
    imported(local, "name,card\nAda,12345679")
    assert (kept(local), withheld(local)) == (set(), {ada})


def test_an_old_pin_that_becomes_the_duress_pin_vouches_for_nothing(local, ada, door):
    old = keys.give_pin(local.site, TERMINAL, ada, is_duress=False)
    sight(local, ada, door, key_of(local, ada)["digest"])
    with local.site.db.write():
        new_pin(local, ada)
        keys.give_pin(local.site, TERMINAL, ada, is_duress=True, typed=old)
    assert (kept(local), withheld(local)) == (set(), {ada})


def steps_of_a_write(site):
    """Count the instructions that SQLite runs as a write ends."""
    steps = []
    with site.db.write():
        site.advance()
        site.db.sqlite.set_progress_handler(lambda: steps.append(1), 1)
    site.db.sqlite.set_progress_handler(None, 1)
    return len(steps)


def test_a_write_costs_no_more_for_more_sightings(local, ada, door):
    pin = new_pin(local, ada)

    def steps_after(visits):
        with local.site.db.write():
            for _ in range(visits):
                sight(local, ada, door)
                sight(local, ada, door, pin)
                sight(local, ada, door, pin, state="pending")
        return steps_of_a_write(local.site)

    few = steps_after(2)
    assert steps_after(30) <= few * 1.1
    assert len(kept(local)) == 96


def test_a_key_that_changed_hands_vouches_only_for_its_holder(local, ada, door):
    local.add("Carl")
    people = [each["id"] for each in local.get("people")]
    assert len(people) == 3
    for holder in people:
        pin = new_pin(local, holder)
        sightings = {person: sight(local, person, door, pin) for person in people}
        steps_of_a_write(local.site)
        assert kept(local) & set(sightings.values()) == {sightings[holder]}
