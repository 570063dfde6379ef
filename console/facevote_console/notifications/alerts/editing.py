"""Adding, changing and removing recipients."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict, replace
from sqlalchemy import delete, select

from facevote_access.hours import DAYS
from facevote_console.access import weeks
from facevote_console.changes.alerts import RECIPIENT_ADDED, RECIPIENT_CHANGED, RECIPIENT_REMOVED
from facevote_console.db.tables.alerts import CHOSEN_PEOPLE, RECIPIENTS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Conflict, Refused
from facevote_console.limits import MAX_CHOSEN_PEOPLE, MAX_DOORS, MAX_RECIPIENTS
from facevote_console.notifications.alerts import addresses, queueing, recipients
from facevote_console.notifications.alerts.kinds import KINDS
from facevote_console.notifications.alerts.recipients import Choices
from facevote_console.site.checks import check_count, checked_hours, clean_name
from facevote_console.site.core import Actor, Site, new_id
from facevote_console.site.edits import edited_choices, edited_fields

FIELDS = Choices.__struct_fields__
TICKED = "kinds", "doors", "people"


def add(site: Site, by: Actor, url: str, choices: Choices, may_be_public: bool = True) -> str:
    """Add a recipient who hears of what happens from now on, and return its id."""
    id, url = new_id(), url.strip()
    address = _address_columns(url, may_be_public)
    with site.db.write():
        check_count(site, RECIPIENTS, MAX_RECIPIENTS, "recipients of alerts")
        choices = _checked(site, choices, None)
        _refuse_double(site, url, choices)
        queueing.catch_up(site)
        site.db.insert(RECIPIENTS, id=id, **address, **_columns(choices))
        _choose_people(site, id, choices)
        after = _label(site, id) | {"kinds": choices.kinds, "pictures": choices.pictures}
        site.record(by, RECIPIENT_ADDED, subject=id, after=after)
    return id


def change(
    site: Site, by: Actor, id: str, url: str | None = None, may_be_public: bool = True, **edits: Any
) -> None:
    """Change fields of `Choices`, and the address if one is given: all of that, or nothing."""
    with site.db.write():
        _change_choices(site, by, id, edits)
        if url is not None:
            _change_address(site, by, id, url, may_be_public)


def _change_choices(site: Site, by: Actor, id: str, edits: dict[str, Any]) -> None:
    """What it no longer wants is not sent, though it waited."""
    with site.db.write():
        old = recipients.get(site, id)
        if "arrival" not in edits.get("kinds", old.kinds) and "people" not in edits:
            edits["people"] = ()
        new = _checked(site, replace(old, **edits), old)
        edited = [field for field in FIELDS if getattr(new, field) != getattr(old, field)]
        if not edited:
            return
        queueing.catch_up(site)
        site.db.update(RECIPIENTS, id, version=_next_version(site, id), **_columns(new))
        _choose_people(site, id, new)
        queueing.drop_unwanted(site, recipients.get(site, id))
        after = _label(site, id) | {"edited": edited, "pictures": new.pictures}
        site.record(by, RECIPIENT_CHANGED, subject=id, after=after)


def _change_address(site: Site, by: Actor, id: str, url: str, may_be_public: bool) -> None:
    """Send to another address from now on, also what waits."""
    url = url.strip()
    with site.db.write():
        if url == site.row(RECIPIENTS, id)["url"]:
            return
        address, old = _address_columns(url, may_be_public), recipients.get(site, id)
        _refuse_double(site, url, old)
        site.db.update(RECIPIENTS, id, version=_next_version(site, id), **address)
        after = _label(site, id) | {"edited": ["address"], "pictures": old.pictures}
        site.record(by, RECIPIENT_CHANGED, subject=id, after=after)
    site.forget_deleted_soon()  # the old address held secrets


def remove(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        before = _label(site, id)
        site.db.execute(delete(RECIPIENTS).where(RECIPIENTS.c.id == id))
        site.record(by, RECIPIENT_REMOVED, subject=id, before=before)
    site.forget_deleted_soon()  # its address held secrets


def as_shown(choices: Choices) -> dict[str, Any]:
    """Return the fields of a recipient's form. Each day's hours are a field of their own."""
    ticked = {field: list(getattr(choices, field) or ()) for field in TICKED}
    plain = {"name": choices.name, "pictures": choices.pictures}
    return ticked | plain | weeks.typed_week(choices.hours)


def save_form(
    site: Site,
    by: Actor,
    id: str,
    opened: Mapping[str, Any],
    sent: Choices,
    url: str | None,
    may_be_public: bool,
) -> None:
    """Change only what was edited in a form that showed `opened`."""
    with site.db.write():
        current, typed = as_shown(recipients.get(site, id)), as_shown(sent)
        ticked = {}
        for field in TICKED:
            were = opened.get(field)
            if not (isinstance(were, list) and all(isinstance(each, str) for each in were)):
                raise Refused("This page is too old to send. Open it again.")
            ticked[field] = tuple(edited_choices(were, typed.pop(field), current[field]))
        fields = edited_fields(opened, typed, current)
        edits = {field: fields[field] for field in fields.keys() - DAYS} | ticked
        if fields.keys() & DAYS:
            edits["hours"] = tuple(weeks.read_week(current | fields))
        if "arrival" not in ticked["kinds"] and {*ticked["people"]} <= {*current["people"]}:
            edits["people"] = ()
        change(site, by, id, url, may_be_public, **edits | {"doors": ticked["doors"] or None})


def _label(site: Site, id: str) -> dict[str, Any]:
    row = site.row(RECIPIENTS, id)
    return {"name": row["name"], "service": row["service"]}


def _address_columns(url: str, may_be_public: bool) -> dict[str, Any]:
    """Return what is stored of an address that has not been tried yet, or refuse it."""
    service = addresses.describe(url)
    if service.is_public and not may_be_public:
        raise Refused(
            f"{service.name} is a public service, or a server outside your network. Whoever runs "
            "it can read the names in each alert. To use it, tick “It may be a public service”.",
            "public",
        )
    return {
        "url": url,
        "service": service.name,
        "targets": service.targets,
        "is_public": service.is_public,
        "failure": None,
        "is_tested": False,
    }


def _next_version(site: Site, id: str) -> int:
    """It follows the clock, so the later edit also wins between copies of a site that ran apart."""
    return max(site.row(RECIPIENTS, id)["version"] + 1, int(site.clock.stamp()))


def _checked(site: Site, choices: Choices, old: Choices | None) -> Choices:
    """Return the choices as they are stored, or refuse those that would never send anything."""
    if not choices.kinds or not set(choices.kinds) <= KINDS.keys():
        raise Refused("Choose what it is to hear of.", "kinds")
    if not checked_hours(list(choices.hours)).minutes:
        raise Refused("Give it some hours, or it would hear of nothing.", "hours")
    if choices.doors is not None:
        known = {*site.db.scalars(select(DOORS.c.id)), *(old.doors or () if old else ())}
        if not 0 < len(choices.doors) <= MAX_DOORS or not set(choices.doors) <= known:
            raise Refused("Choose some of the site's doors, or else every door.", "doors")
    _check_people(site, choices, old)
    return Choices(
        name=clean_name(choices.name) if choices.name.strip() else "",
        kinds=tuple(kind for kind in KINDS if kind in choices.kinds),
        doors=choices.doors and tuple(sorted(set(choices.doors))),
        hours=choices.hours,
        people=tuple(sorted(set(choices.people))),
        pictures=choices.pictures,
    )


def _check_people(site: Site, choices: Choices, old: Choices | None) -> None:
    people, wants_arrivals = set(choices.people), "arrival" in choices.kinds
    if len(people) > MAX_CHOSEN_PEOPLE:
        raise Refused(f"A recipient can hear of at most {MAX_CHOSEN_PEOPLE} people.", "people")
    if site.db.count(PEOPLE, PEOPLE.c.id.in_(people)) != len(people):
        raise Refused("There is no such person, or not any more.", "people")
    if people and not wants_arrivals:
        raise Refused("To hear of these people, also choose the kind for arrivals.", "kinds")
    is_emptied_by_erasure = old is not None and "arrival" in old.kinds and not old.people
    if wants_arrivals and not (people or is_emptied_by_erasure):
        raise Refused("Choose whose arrival it is to hear of.", "people")


def _columns(choices: Choices) -> dict[str, Any]:
    return {field: value for field, value in asdict(choices).items() if field != "people"}


def _refuse_double(site: Site, url: str, choices: Choices) -> None:
    """One address may stand twice, as for rings by day and for alarms at all hours."""
    doors = RECIPIENTS.c.doors
    same_doors = doors.is_(None) if choices.doors is None else doors == choices.doors
    alike = same_doors, RECIPIENTS.c.kinds == choices.kinds, RECIPIENTS.c.hours == choices.hours
    if site.db.has(RECIPIENTS, RECIPIENTS.c.url == url, *alike):
        raise Conflict("That address already gets these alerts.", "url")


def _choose_people(site: Site, id: str, choices: Choices) -> None:
    site.db.execute(delete(CHOSEN_PEOPLE).where(CHOSEN_PEOPLE.c.recipient == id))
    for person in choices.people:
        site.db.insert(CHOSEN_PEOPLE, recipient=id, person=person)
