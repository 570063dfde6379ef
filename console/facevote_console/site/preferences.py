"""Changing the site's preferences."""

from functools import cache
from typing import Any
from zoneinfo import available_timezones

import msgspec

from facevote_console.errors import Refused
from facevote_console.site.core import Actor, Preferences, Site
from facevote_models.names import printable, suggestion

RANGES = {
    "days": "Keep history for 1 to 3,650 days.",
    "snapshot_days": "Keep snapshots for 1 to 3,650 days.",
    "risk": "The risk must be from 1 in 100 to 1 in 1,000,000.",
    "profile": "The profile is deep or classic.",
}
timezones = cache(lambda: sorted(available_timezones()))


def change(site: Site, by: Actor, **wanted: Any) -> None:
    if (zone := wanted.get("timezone")) is not None and zone not in timezones():
        zone = printable(zone)[:60]
        raise Refused(f"“{zone}” is no time zone{suggestion(zone, timezones())}", "timezone")
    with site.db.write():
        old = new = msgspec.structs.asdict(site.preferences)
        for name, value in wanted.items():
            try:
                site.keep(msgspec.convert(new := new | {name: value}, Preferences, strict=False))
            except msgspec.ValidationError as error:
                raise Refused(RANGES.get(name, str(error)), name) from None
        now = msgspec.structs.asdict(site.preferences)
        if changed := {name: value for name, value in now.items() if value != old[name]}:
            detail = ", ".join(f"{name.replace('_', ' ')}: {x}" for name, x in changed.items())
            retrain = bool(changed.keys() & {"risk", "profile"})
            site.record_sentence(by, "changed the settings", detail=detail, retrain=retrain)
            if "profile" in changed:
                site.db.run("DELETE FROM facts WHERE name = 'empty model'")
    if changed.get("snapshots") is False:
        with site.db.write():
            site.db.run("DELETE FROM snapshots")
        site.forget_deleted()
