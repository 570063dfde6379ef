"""Guest passes. Only a code's digest is kept, so it can be shown just once."""

import json
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from facevote_access.keys import key_digest, new_pass_code
from facevote_access.moments import parse_moment
from facevote_console.db.database import Row
from facevote_console.errors import Conflict, Refused
from facevote_console.limits import LONGEST_PASS, MAX_PASSES
from facevote_console.site.checks import checked_period, clean_name
from facevote_console.site.core import Actor, Site, new_id


class Pass(Struct):
    id: str
    name: str
    starts: datetime
    ends: datetime
    doors: list[str]
    once: bool
    state: Literal["valid", "not started", "ended", "used", "withdrawn"]
    code: str | None = None  # the text in the QR code; only when it is made


def _pass(site: Site, row: Row) -> Pass:
    now, zone = site.clock.stamp(), site.zone
    states = {
        "withdrawn": row["withdrawn"],
        "used": row["once"] and row["used"],
        "ended": row["ends"] <= now,
        "not started": row["starts"] > now,
    }
    state: Any = next((name for name, holds in states.items() if holds), "valid")
    starts, ends = (datetime.fromtimestamp(row[each], zone) for each in ("starts", "ends"))
    doors = json.loads(row["doors"])
    return Pass(row["id"], row["name"], starts, ends, doors, bool(row["once"]), state)


def get(site: Site, id: str) -> Pass:
    return _pass(site, site.row("passes", id))


def latest(site: Site, limit: int, offset: int = 0) -> list[Pass]:
    """Those that still work first."""
    order = "withdrawn OR (once AND used) OR ends < ?, created DESC"
    rows = site.db.all(
        f"SELECT * FROM passes ORDER BY {order} LIMIT ? OFFSET ?", site.clock.stamp(), limit, offset
    )
    return [_pass(site, row) for row in rows]


def usual_doors(site: Site) -> list[str]:
    """The site's first door."""
    first = site.db.one("SELECT id, state FROM doors ORDER BY rowid LIMIT 1")
    return [first["id"]] if first and first["state"] != "unpaired" else []


def make(
    site: Site,
    by: Actor,
    name: str,
    starts: str | None,
    ends: str,
    doors: Collection[str] | None,
    once: bool,
) -> Pass:
    """With no `doors` it is for the site's first, even if that is yet to be added."""
    name, period = clean_name(name), checked_period(site, starts, ends)
    if not period["ends"]:
        raise Refused("A pass needs an end.", "ends")
    first = parse_moment(period["starts"], site.zone) if period["starts"] else site.clock.now()
    last = parse_moment(period["ends"], site.zone, is_end=True)
    if last <= first or last - first > timedelta(LONGEST_PASS):
        raise Refused(f"A pass must end after it starts, and within {LONGEST_PASS} days.", "ends")
    if doors is not None and not doors:
        raise Refused("Choose a door.", "doors")
    digest = key_digest("pass", code := new_pass_code(), site.db.fact("salt"))
    with site.db.write():
        if (
            site.db.value("SELECT count(*) FROM passes WHERE ends > ?", site.clock.stamp())
            >= MAX_PASSES
        ):
            raise Conflict(f"A site can have at most {MAX_PASSES:,} passes that have not ended.")
        chosen = [site.row("doors", x)["id"] for x in dict.fromkeys(doors or usual_doors(site))]
        times = {
            "starts": first.timestamp(),
            "ends": last.timestamp(),
            "created": site.clock.stamp(),
        }
        site.db.insert(
            "passes",
            id=(id := new_id()),
            digest=digest,
            name=name,
            doors=json.dumps(chosen),
            once=once,
            **times,
        )
        site.record_sentence(by, "made a guest pass", id, detail=f"for {name}")
    return replace(get(site, id), code=code)


def withdraw(site: Site, by: Actor, id: str) -> None:
    with site.db.write():
        name = site.row("passes", id)["name"]
        site.db.update("passes", id, withdrawn=True)
        site.record_sentence(by, "withdrew a guest pass", id, detail=f"for {name}", shuts_out=True)


def erase(site: Site, by: Actor, id: str) -> None:
    """With its name and its visits, here and at every door."""
    with site.db.write():
        delete(site, site.row("passes", id)["id"])
        site.record_sentence(by, "erased a guest pass", shuts_out=True)
    site.forget_deleted()


def delete(site: Site, id: str) -> None:
    site.db.run("DELETE FROM passes WHERE id = ?", id)
    site.db.run("DELETE FROM events WHERE other_id = ?", id)
    site.forget_details(id)
    site.db.run("REPLACE INTO erased VALUES (?, NULL)", id)
