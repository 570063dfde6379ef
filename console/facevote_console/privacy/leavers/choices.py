"""Keeping a leaver's face for longer than the site's settings would."""

from collections.abc import Collection
from datetime import date, timedelta

from sqlalchemy import delete, insert, select

from facevote_console.changes.kind import Fields
from facevote_console.changes.leavers import LEAVER_KEPT, LEAVER_RELEASED
from facevote_console.db.tables.leavers import KEPT_FACES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict, Refused
from facevote_console.privacy.leavers import listing, notice
from facevote_console.site.core import Actor, Site
from facevote_console.site.since import refuse_if_changed

MOST_AT_ONCE = 200  # people
LONGEST_KEEP = timedelta(days=3650)
KEEP = insert(KEPT_FACES).prefix_with("OR REPLACE")


def chosen(site: Site, ids: Collection[str]) -> list[listing.Leaver]:
    """Return these people as leavers, or refuse if any is not one, as an old page may say."""
    if not ids:
        raise Refused("Tick at least one person.", "ids")
    if len(ids) > MOST_AT_ONCE:
        raise Refused(f"Choose at most {MOST_AT_ONCE} people at a time.", "ids")
    leavers = {each.leaver.id: each.leaver for each in listing.timings(site, ids)}
    for id in ids:
        if id not in leavers:
            name = site.row(PEOPLE, id)["name"]
            raise Conflict(f"{name} has not left, or has no photos. Nothing was changed.")
    return list(leavers.values())


def refuse_if_kept_since(site: Site, ids: Collection[str], since: str | None) -> None:
    """Refuse a page's choice if someone has kept one of these faces since it was opened."""
    if since is not None:
        is_keeping = CHANGES.c.person.in_(ids), CHANGES.c.kind == LEAVER_KEPT.name
        refuse_if_changed(site, since, "Someone has since chosen to keep this face.", *is_keeping)


def keep(
    site: Site, by: Actor, ids: Collection[str], until: str | None, since: str | None = None
) -> None:
    """Keep these faces to the end of a day or, with None, until further notice."""
    until = None if until is None else _checked_day(site, until)
    with site.db.write():
        leavers = chosen(site, ids)
        refuse_if_kept_since(site, ids, since)
        for leaver in leavers:
            before, after = _stored(site, leaver.id), {"kept": True, "until": until}
            if before != after:
                site.db.execute(KEEP, {"person": leaver.id, "until": until})
                site.record(by, LEAVER_KEPT, person=leaver.id, before=before, after=after)
    notice.update_all(site)


def release(site: Site, by: Actor, id: str, since: str | None = None) -> None:
    """Stop keeping a face. Its notice is given afresh before it is erased."""
    with site.db.write():
        site.row(PEOPLE, id)
        refuse_if_kept_since(site, [id], since)
        before, after = _stored(site, id), {"kept": False, "until": None}
        if before != after:
            site.db.execute(delete(KEPT_FACES).where(KEPT_FACES.c.person == id))
            site.record(by, LEAVER_RELEASED, person=id, before=before, after=after)
    notice.update_all(site)


def _stored(site: Site, id: str) -> Fields:
    row = site.db.first(select(KEPT_FACES).where(KEPT_FACES.c.person == id))
    return {"kept": row is not None, "until": row["until"] if row else None}


def _checked_day(site: Site, typed: str) -> str:
    try:
        day = date.fromisoformat(typed)
    except ValueError:
        raise Refused("Write a date like 2027-03-01.", "until") from None
    today = site.clock.now().astimezone(site.zone).date()
    if not today <= day <= today + LONGEST_KEEP:
        raise Refused("Choose a day from today to ten years ahead.", "until")
    return day.isoformat()
