"""Changing the site's preferences."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec.structs import asdict
from sqlalchemy import delete

from facevote.summary import plural
from facevote_console.changes.settings import SETTINGS_CHANGED, setting_in_words
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import SNAPSHOTS
from facevote_console.db.tables.learning import SIGHTINGS
from facevote_console.db.tables.site import FACTS
from facevote_console.errors import Refused
from facevote_console.site import dropping, retention
from facevote_console.site.core import NOTICE_DAYS, Actor, Preferences, Site
from facevote_console.site.edits import edited_fields
from facevote_models.names import printable, suggestion

RANGES = {
    "days": "Keep history for 1 to 3,650 days.",
    "snapshot_days": "Keep snapshots for 1 to 3,650 days.",
    "leaver_days": f"Erase leavers' faces after {NOTICE_DAYS} to 3,650 days, or never.",
    "risk": "The risk must be from 1 in 100 to 1 in 1,000,000.",
    "profile": "The profile is deep or classic.",
    "learns": "Learning is on or off.",
}


@cache
def timezones() -> list[str]:
    return sorted(available_timezones())


def change(site: Site, by: Actor, **wanted: Any) -> None:
    """Set these preferences, and leave the others. Turning snapshots off deletes them."""
    with site.db.write():
        old = site.preferences
        _store(site, by, old, _with_values(old, wanted))
    _forget_snapshots(site, old)


def edit(
    site: Site, by: Actor, opened: Mapping[str, Any], typed: Mapping[str, Any], is_confirmed: bool
) -> list[str]:
    """Save what was edited in a form, unless that must first be confirmed.

    Return what it would then do, in sentences. An empty list means that it is saved.
    """
    with site.db.write():
        old = site.preferences
        values = asdict(_with_values(old, typed))
        new = _with_values(old, edited_fields(opened, values, asdict(old), setting_in_words))
        warnings = [] if is_confirmed else _warnings(site, old, new)
        if not warnings:
            _store(site, by, old, new)
    _forget_snapshots(site, old)
    return warnings


def suggest_timezone(site: Site, by: Actor, zone: str) -> None:
    """Take the first owner's time zone, since a server often has none of its own."""
    with site.db.write():
        # Once there is a door, its hours depend on the zone.
        is_unset = site.preferences.timezone in ("UTC", "Etc/UTC") and not site.db.has(DOORS)
        if is_unset and zone in timezones():
            change(site, by, timezone=zone)


def _with_values(preferences: Preferences, values: Mapping[str, Any]) -> Preferences:
    """Return the preferences with these values, which may be text, or say which one is wrong."""
    zone = values.get("timezone", preferences.timezone)
    if zone != preferences.timezone and zone not in timezones():
        zone = printable(str(zone))[:60]
        raise Refused(f"“{zone}” is no time zone{suggestion(zone, timezones())}", "timezone")
    if values.get("learns", False) is None and preferences.learns is not None:
        raise Refused(RANGES["learns"], "learns")
    for name, value in values.items():
        is_never = (name, value) == ("leaver_days", "never")
        fields = asdict(preferences) | {name: None if is_never else value}
        try:
            preferences = msgspec.convert(fields, Preferences, strict=False)
        except msgspec.ValidationError as error:
            raise Refused(RANGES.get(name, str(error)), name) from None
    return preferences


def _warnings(site: Site, old: Preferences, new: Preferences) -> list[str]:
    warnings = []
    if new.days < old.days:
        warnings.append(
            f"History will be kept for {plural(new.days, 'day')}, and not {old.days:,}. "
            "Older events, and guest passes that ended before then, will be deleted for good."
        )
    if old.snapshots and not new.snapshots:
        count = site.db.count(SNAPSHOTS)
        warnings.append(
            "Snapshots will be turned off, and any that are kept here will be deleted for good. "
            f"The site has {plural(count, 'snapshot')} now."
        )
    elif old.snapshots and new.snapshot_days < old.snapshot_days:
        warnings.append(
            f"Snapshots will be kept for {plural(new.snapshot_days, 'day')}, and not "
            f"{old.snapshot_days:,}. Older ones will be deleted for good."
        )
    if warnings and site.db.has(DOORS, DOORS.c.state == "paired"):
        warnings.append(
            "Doors will be told to delete their own copies too. Retention shows which have."
            if retention.is_agreed(site)
            else "Doors will keep their own copies until you agree to that, under Retention."
        )
    if new.leaver_days is not None and new.leaver_days < (old.leaver_days or math.inf):
        warnings.append(
            f"Leavers' photos and face codes will be erased for good {new.leaver_days:,} days "
            f"after their access ends. Now gives {NOTICE_DAYS} days' notice of each."
        )
    is_learning_lost = not new.learns or new.profile != old.profile
    if is_learning_lost and (count := site.db.count(SIGHTINGS)):
        warnings.append(
            f"What doors have learnt will be deleted for good: {plural(count, 'sighting')}. "
            "Each door will refuse those people's faces until it has its new model."
        )
    if new.timezone != old.timezone:
        here, there = (site.clock.now().astimezone(ZoneInfo(x.timezone)) for x in (old, new))
        warnings.append(
            f"Everyone's hours, start and end dates and the holidays will move to {new.timezone}. "
            f"It is {there:%a %H:%M} there now, and {here:%a %H:%M} in {old.timezone}."
        )
    return warnings


def _store(site: Site, by: Actor, old: Preferences, new: Preferences) -> None:
    after = {name: value for name, value in asdict(new).items() if value != getattr(old, name)}
    if not after:
        return
    site.keep(new)
    before = {name: getattr(old, name) for name in after}
    retrain = "risk" in after or "profile" in after
    site.record(by, SETTINGS_CHANGED, before=before, after=after, retrain=retrain)
    if "profile" in after:
        site.db.execute(delete(FACTS).where(FACTS.c.name == "empty model"))
        dropping.drop_all(site)
    if old.snapshots and not new.snapshots:
        site.db.execute(delete(SNAPSHOTS))


def _forget_snapshots(site: Site, old: Preferences) -> None:
    """Take the snapshots off the disk too, if they have just been turned off."""
    if old.snapshots and not site.preferences.snapshots:
        site.forget_deleted()
