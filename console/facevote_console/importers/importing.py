"""Bringing in a folder of photos, a CSV of people, and what a door had before it had a console."""

import difflib
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from facevote.batch.table import read_rows
from facevote.summary import plural
from facevote_access.clocks import EARLIEST_TRUE_TIME
from facevote_access.redaction import name_hash
from facevote_console.doors import doors
from facevote_console.errors import Conflict, Refused
from facevote_console.history import history, intake
from facevote_console.limits import MAX_FILES_AT_ONCE
from facevote_console.people import people, photos
from facevote_console.people.photos import Outcome, Upload
from facevote_console.site import preferences
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor, Site
from facevote_device.audit.log import AuditLog
from facevote_models.names import name_key, printable, suggestion
from facevote_models.schema import MAX_PEOPLE

HEADINGS = {
    **dict.fromkeys(("group", "groups"), "groups"),
    **dict.fromkeys(("start", "starts", "start date", "from"), "starts"),
    **dict.fromkeys(("end", "ends", "end date", "expires", "expiry", "until"), "ends"),
    **{name: name for name in ("name", "consent", "revoked")},
}
# A column that seems to limit someone's access is never passed over.
LIMITING = re.compile(r"expir|revok|valid|hours|active|status|door|\b(end|start|until|to|last day)")
LOGGED = "imported an audit log"
# A door keeps `facevote revoke` in its state, which may not have come along. Its log can tell.
LAST_REFUSED = """
    SELECT person FROM (
        SELECT person, code, max(stamp) FROM events
        WHERE door = ? AND person NOT NULL AND NOT received GROUP BY person
    ) WHERE code = 'revoked'
"""
YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}


def person(site: Site, by: Actor, name: str, groups: Sequence[int]) -> str:
    """Their id. If they are new, they join `groups`, and what doors logged under that name."""
    with site.db.write():
        key = name_key(name := clean_name(name))
        if was_erased(site, name):
            raise Conflict("They were erased here. If they are back, add them by hand first.")
        id = site.db.value("SELECT id FROM people WHERE key = ?", key)
        # Someone who was renamed here must not come back with a newcomer's access.
        id = id or site.db.value("SELECT id FROM people WHERE former = ?", name_hash(name))
        if not id:
            id = people.add(site, by, name, None, groups)
        former, others = (
            name_hash(name),
            "SELECT former FROM people UNION SELECT former FROM erased",
        )
        site.db.run(
            f"UPDATE people SET former = ?1 WHERE id = ?2 AND former IS NULL AND NOT EXISTS "
            f"(SELECT 1 FROM ({others}) WHERE former = ?1)",
            former,
            id,
        )
    return id


def was_erased(site: Site, name: str) -> bool:
    is_back = site.db.one("SELECT 1 FROM people WHERE key = ?", name_key(name))
    return not is_back and bool(
        site.db.one("SELECT 1 FROM erased WHERE former = ?", name_hash(name))
    )


def imported(site: Site) -> list[str]:
    return site.db.column("SELECT name FROM people WHERE former NOT NULL")


def folder(
    site: Site, by: Actor, name: str, files: Sequence[Upload], groups: Sequence[int]
) -> tuple[str, list[Outcome]]:
    """One person's. It can be repeated: a photo that is here already is a duplicate."""
    found = site.row("people", id := person(site, by, name, groups))
    if found["key"] != name_key(clean_name(name)):
        raise Conflict(f"They are now {found['name']}. If this is someone else, add them by hand.")
    if found["declined"]:
        raise Conflict("A list said that they do not agree. If they do now, say so on their page.")
    people.record_consent(site, by, id, f"{people.confirmed_by(by)}, in an import")
    parts = (files[at : at + MAX_FILES_AT_ONCE] for at in range(0, len(files), MAX_FILES_AT_ONCE))
    return id, [outcome for part in parts for outcome in photos.add(site, by, id, part)]


class Listed(NamedTuple):
    added: int
    known: list[str]  # who were here already, and were left as they are
    unread: list[str]  # columns


def table(site: Site, by: Actor, path: Path) -> Listed:
    """All of its rows, or none."""
    rows = list(islice(read_rows(path, ["name"], least=1), MAX_PEOPLE + 1))
    if not rows:
        raise Refused("The file lists nobody under its header.", "file")
    unread, known = _unread(list(rows[0].cells)), []
    with site.db.write():
        before = set(site.db.column("SELECT key FROM people"))
        for line, cells, problem in rows:
            cells = {HEADINGS[x]: cell for x, cell in cells.items() if x in HEADINGS}
            try:
                if problem:
                    raise Refused(f"{problem}.")
                if name_key(cells["name"]) in before:
                    known.append(clean_name(cells["name"]))
                else:
                    _add_row(site, by, cells)
            except Refused as error:
                raise Refused(f"Line {line}: {error} Nobody was added.", "file") from None
    return Listed(len(rows) - len(known), known, unread)


def _unread(headings: list[str]) -> list[str]:
    meanings = [HEADINGS[each] for each in headings if each in HEADINGS]
    if twice := next((each for each in meanings if meanings.count(each) > 1), None):
        raise Refused(f"Two columns both mean “{twice}”. Keep one.", "file")
    unread = [printable(each)[:60] for each in headings if each and each not in HEADINGS]
    for heading in unread:
        is_misspelt = difflib.get_close_matches(
            heading, ["groups", "starts", "revoked", "ends"], 1, 0.75
        )
        if is_misspelt or LIMITING.search(heading):
            known = "groups, starts, ends, revoked or consent"
            raise Refused(
                f"The column “{heading}” is not known. Call it {known}, or remove it.", "file"
            )
    return unread


def _add_row(site: Site, by: Actor, cells: dict[str, str]) -> None:
    consent = f"{people.confirmed_by(by)}, in an import" if _is_yes(cells, "consent") else None
    groups = list(_groups(site, cells["groups"])) if "groups" in cells else [people.USUAL_GROUP]
    id = people.add(
        site, by, cells["name"], consent, groups, cells.get("starts"), cells.get("ends")
    )
    site.db.update("people", id, declined=bool(cells.get("consent")) and not consent)
    if _is_yes(cells, "revoked"):
        people.change(site, by, id, people.PersonChange(revoked=True))


def _is_yes(cells: dict[str, str], column: str) -> bool:
    if (word := cells.get(column, "").casefold()) not in YES | NO:
        raise Refused(f"under {column}, write yes or no.")
    return word in YES


def _groups(site: Site, cell: str) -> Iterator[int]:
    ids = dict(map(tuple, site.db.all("SELECT key, id FROM groups WHERE key NOT NULL")))
    keys = [name_key(cell)] if name_key(cell) in ids else map(name_key, re.split("[,;|]", cell))
    for key in filter(None, keys):
        if key not in ids:
            raise Refused(f"there is no group “{key[:100]}”{suggestion(key, ids)}.")
        yield ids[key]


def door_named(site: Site, by: Actor, name: str) -> str:
    with site.db.write():
        known = site.db.value("SELECT id FROM doors WHERE key = ?", name_key(name))
        return known or doors.add(site, by, name)


def log(site: Site, by: Actor, door: str, path: Path) -> int:
    """How many events it has. The site keeps history at least as long as they need."""
    with closing(AuditLog(path)) as audit:
        stamps = [x for row in audit.rows() if (x := row.time.timestamp()) >= EARLIEST_TRUE_TIME]
        days = min(
            3650,
            math.ceil((site.clock.stamp() - min(stamps, default=site.clock.stamp())) / 86400) + 30,
        )
        if days - 30 >= site.preferences.days:
            preferences.change(site, by, days=days)
        rows, count = audit.rows(), 0
        while part := list(islice(rows, history.AT_ONCE // 4)):
            intake.take(site, door, part, is_news=False)
            count += len(part)
    with site.db.write():
        if not site.db.one(
            "SELECT 1 FROM changes WHERE door = ? AND old_sentence = ?", door, LOGGED
        ):
            for id in site.db.column(LAST_REFUSED, door):
                people.change(site, by, id, people.PersonChange(revoked=True))
        site.record_sentence(by, LOGGED, door=door, detail=plural(count, "event"))
    return count
