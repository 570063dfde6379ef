"""Reading the model again after a restore, which may keep more or less. Nobody may have gained."""

import itertools
from copy import deepcopy
from datetime import date, timedelta

from console.seams import plain_model as plain


def after_a_restore(console, before, backed_up, is_lost=False):
    """Return the model of the restored site. The other two are those of the site and its backup."""
    after = plain.Site(doors=deepcopy(before.doors))
    after.holidays = {date.fromisoformat(each["day"]) for each in console.get("holidays")}
    for each in console.get("groups"):
        rests = each["rests_on_holidays"]
        after.groups[each["id"]] = plain.Group(set(each["doors"]), each["hours"], rests)
    for each in console.get("people"):
        after.people[each["id"]] = read_person(console, each, backed_up.people[each["id"]])
    for each in console.get("passes"):
        after.passes[each["id"]] = given = deepcopy(backed_up.passes[each["id"]])
        given.withdrawn = each["state"] == "withdrawn"
    for each in console.get("doors"):
        after.doors[each["id"]].locked_down = each["locked_down"]
        after.doors[each["id"]].card_and_pin = each["modes"].get("card_and_pin", [])
    for door, hour in itertools.product(after.doors, range(8 * 24)):
        then = console.time.now + timedelta(hours=hour)
        assert after.ways_in(door, then) <= before.ways_in(door, then)
    keep_the_limits_on_lists(after, before, backed_up, is_lost)
    return after


def read_person(console, shown, backed_up):
    query = "SELECT list_revocation, given_ends, listed_name FROM people WHERE id = ?"
    ((by_a_list, longest_end, listed_name),) = console.sql(query, shown["id"])
    person = deepcopy(backed_up)
    person.name, person.groups = shown["name"], set(shown["groups"])
    person.pin = person.pin if shown["has_pin"] else None
    person.card = person.card if shown["cards"] else None
    person.revoked = (by_a_list or "hand") if shown["revoked"] else None
    person.longest_end = longest_end and date.fromisoformat(longest_end)
    person.set_end_by_hand(shown["ends"] and date.fromisoformat(shown["ends"]))
    person.is_listed = bool(listed_name)
    return person


def keep_the_limits_on_lists(after, before, backed_up, is_lost):
    """A lost site takes with it only what neither its backup nor its doors could tell."""
    after.erased = dict(backed_up.erased) if is_lost else backed_up.erased | before.erased
    for known in backed_up.people.values():
        if known.number in before.erased:
            after.erased.setdefault(known.number, known.name)
    for id, was in before.people.items():
        person = after.people.get(id)
        if not person:
            if was.revoked == "hand" and not is_lost:
                after.erased[was.number] = was.name
            continue
        if is_lost and not any(before.groups[group].doors for group in was.groups):
            continue  # no door had heard of them
        known = backed_up.people[id]
        person.taken_cards |= was.taken_cards & {known.card} if is_lost else was.taken_cards
        if was.revoked == "hand":
            assert person.revoked == "hand"
        if was.is_cut_short and not (is_lost and person.ends == known.ends):
            assert person.is_cut_short
