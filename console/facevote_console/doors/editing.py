"""Edits of a door, from the API and from forms. Each changes only what was edited."""

import json
from collections.abc import Mapping
from typing import Any, cast

from msgspec import UNSET, Struct, UnsetType

from facevote_access.hours import week_in_words
from facevote_access.open_messages import ON_FIRE
from facevote_access.protocol import Mode, Zone
from facevote_console.changes.opening import FIRE_WORDS
from facevote_console.db.tables.doors import DOORS
from facevote_console.doors import doorbell, doors, nights, opening, ways_out
from facevote_console.errors import Refused
from facevote_console.site.checks import checked_hours
from facevote_console.site.core import Actor, Site
from facevote_console.site.edits import edited_fields

Opened = Mapping[str, Any]


class DoorPatch(Struct, forbid_unknown_fields=True):
    locked_down: bool | UnsetType = UNSET
    modes: dict[Mode, list[str]] = {}  # only those that are named change
    infrared_with_pin: bool | UnsetType = UNSET
    infrared_face: bool | UnsetType = UNSET  # for owners only, like the next two
    way_out: bool | UnsetType = UNSET
    may_stand_open: bool | UnsetType = UNSET
    on_fire: opening.OnFire | UnsetType = UNSET
    unlock_hours: list[str] | UnsetType = UNSET
    first_person_in: bool | UnsetType = UNSET
    rings_for_waiting: bool | UnsetType = UNSET  # for owners only


def apply_patch(site: Site, by: Actor, id: str, patch: DoorPatch) -> None:
    """Make all of these changes, or none."""
    with site.db.write():
        if patch.locked_down is not UNSET:
            doors.lock_down(site, by, id, patch.locked_down)
        if patch.infrared_with_pin is not UNSET:
            doors.allow_infrared(site, by, id, patch.infrared_with_pin)
        if patch.infrared_face is not UNSET:
            doors.allow_infrared_face(site, by, id, patch.infrared_face)
        if patch.rings_for_waiting is not UNSET:
            doorbell.ring_for_waiting(site, by, id, patch.rings_for_waiting)
        if patch.way_out is not UNSET:
            ways_out.mark(site, by, id, patch.way_out)
        for mode, hours in patch.modes.items():
            doors.set_mode(site, by, id, mode, hours)
        if patch.may_stand_open is not UNSET:  # first, since hours and a release need it
            opening.allow(site, by, id, patch.may_stand_open)
        if patch.on_fire is not UNSET:
            opening.set_on_fire(site, by, id, patch.on_fire)
        if patch.unlock_hours is not UNSET:
            opening.set_hours(site, by, id, patch.unlock_hours)
        if patch.first_person_in is not UNSET:
            opening.need_first_person(site, by, id, patch.first_person_in)


def save_name(site: Site, by: Actor, id: str, opened: Opened, name: str) -> None:
    with site.db.write():
        if edited_fields(opened, {"name": name}, {"name": site.row(DOORS, id)["name"]}):
            doors.rename(site, by, id, name)


def save_infrared_face(site: Site, by: Actor, id: str, opened: Opened, is_ticked: bool) -> None:
    with site.db.write():
        current = {"infrared_face": site.row(DOORS, id)["infrared_face"]}
        if edited_fields(opened, {"infrared_face": is_ticked}, current):
            doors.allow_infrared_face(site, by, id, is_ticked)


def save_doorbell(site: Site, by: Actor, id: str, opened: Opened, is_ticked: bool) -> None:
    with site.db.write():
        current = {"rings_for_waiting": site.row(DOORS, id)["rings_for_waiting"]}
        if edited_fields(opened, {"rings_for_waiting": is_ticked}, current):
            doorbell.ring_for_waiting(site, by, id, is_ticked)


def save_zone(site: Site, by: Actor, id: str, opened: Opened, zone: Zone | None) -> None:
    def in_words(field: str, edges: list[float] | None) -> str:
        return ", ".join(f"{edge:.0%}" for edge in edges) if edges else "no zone"

    with site.db.write():
        current = {"zone": json.loads(site.row(DOORS, id)["zone"] or "null")}
        if edited_fields(opened, {"zone": list(zone) if zone else None}, current, in_words):
            doors.set_zone(site, by, id, zone)


def save_mode(
    site: Site, by: Actor, id: str, mode: Mode, opened: Opened, hours: list[str], infrared: bool
) -> None:
    """Save one mode's page. Only that of a face and a PIN has the box for `infrared`."""
    with site.db.write():
        row = site.row(DOORS, id)
        if _are_hours_edited(opened, hours, json.loads(row["modes"]).get(mode, [])):
            doors.set_mode(site, by, id, mode, hours)
        ticked, allowed = {"infrared": infrared}, {"infrared": row["infrared_with_pin"]}
        if mode == "face_and_pin" and edited_fields(opened, ticked, allowed):
            doors.allow_infrared(site, by, id, infrared)


def save_open_hours(
    site: Site, by: Actor, id: str, opened: Opened, hours: list[str], waits: bool, confirmed: str
) -> None:
    """Save the page of open hours. With `waits`, they begin only once a member has come in.

    `confirmed` is the sentence about the night that was ticked, so it counts for no other hours.
    """
    with site.db.write():
        row = site.row(DOORS, id)
        stored = json.loads(row["unlock_hours"])
        if not edited_fields(opened, {"first_person_in": waits}, dict(row)):
            waits = row["first_person_in"]
        if _are_hours_edited(opened, hours, stored):
            if nights.warning(hours, stored, waits) not in (None, confirmed):
                raise nights.UnconfirmedNight(hours, waits)
            opening.set_hours(site, by, id, hours)
        opening.need_first_person(site, by, id, waits)


def save_on_fire(site: Site, by: Actor, id: str, opened: Opened, choice: str) -> None:
    if choice not in ON_FIRE:
        raise Refused("Choose what the door does in a fire.", "on_fire")
    with site.db.write():
        now = {"on_fire": site.row(DOORS, id)["on_fire"]}
        if edited_fields(opened, {"on_fire": choice}, now, lambda _, value: FIRE_WORDS[value]):
            opening.set_on_fire(site, by, id, cast(opening.OnFire, choice))


def _are_hours_edited(opened: Opened, hours: list[str], stored: list[str]) -> bool:
    before, typed, current = ({"hours": _week(x)} for x in (opened.get("hours"), hours, stored))
    return bool(edited_fields(before, typed, current))


def _week(hours: object) -> str:
    """Write hours in one way, so that another spelling of the same week is no edit."""
    if not (isinstance(hours, list) and all(isinstance(span, str) for span in hours)):
        raise Refused("This page is too old to send. Open it again.")
    return ", ".join(week_in_words(checked_hours(hours).minutes)) or "never"
