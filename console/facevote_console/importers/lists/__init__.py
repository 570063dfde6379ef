"""Importing a list of people from a CSV file."""

import difflib
import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select

from facevote.batch.table import read_rows
from facevote_console.db.tables.access import GROUPS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.errors import Refused
from facevote_console.importers.folders import consent_in_an_import
from facevote_console.people import changing, people
from facevote_console.site.checks import clean_name
from facevote_console.site.core import Actor, Site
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
LIMITS = ["groups", "starts", "revoked", "ends"]
YES, NO = {"yes", "y", "true", "1", "x"}, {"no", "n", "false", "0", ""}


class Listed(NamedTuple):
    added: int
    known: list[str]  # who were here already, and were left as they are
    unread: list[str]  # columns


def import_list(site: Site, by: Actor, path: Path) -> Listed:
    """Add everyone in the list who is new, or else nobody."""
    rows = list(islice(read_rows(path, ["name"], least=1), MAX_PEOPLE + 1))
    if not rows:
        raise Refused("The file lists nobody under its header.", "file")
    unread, known, added = _unread_columns(list(rows[0].cells)), [], set()
    with site.db.write():
        named = select(GROUPS.c.key, GROUPS.c.id).where(GROUPS.c.key.is_not(None))
        groups = {group["key"]: group["id"] for group in site.db.rows(named)}
        for row in rows:
            cells = {HEADINGS[x]: cell for x, cell in row.cells.items() if x in HEADINGS}
            try:
                if row.problem:
                    raise Refused(f"{row.problem}.")
                found = people.find(site, cells["name"])
                if found and found["id"] not in added:
                    known.append(clean_name(cells["name"]))
                else:
                    added.add(_add(site, by, cells, groups))
            except Refused as error:
                raise Refused(f"Line {row.line}: {error} Nobody was added.", "file") from None
    return Listed(len(added), known, unread)


def _unread_columns(headings: list[str]) -> list[str]:
    """Return the headings that mean nothing here. Refuse one that may have been meant to."""
    meanings = [HEADINGS[each] for each in headings if each in HEADINGS]
    for meaning in meanings:
        if meanings.count(meaning) > 1:
            raise Refused(f"Two columns both mean “{meaning}”. Keep one.", "file")
    unread = [printable(each)[:60] for each in headings if each and each not in HEADINGS]
    for heading in unread:
        is_misspelt = difflib.get_close_matches(heading, LIMITS, n=1, cutoff=0.75)
        if is_misspelt or LIMITING.search(heading):
            known = "groups, starts, ends, revoked or consent"
            raise Refused(
                f"The column “{heading}” is not known. Call it {known}, or remove it.", "file"
            )
    return unread


def _add(site: Site, by: Actor, cells: dict[str, str], groups: dict[str, int]) -> str:
    consent = consent_in_an_import(by) if _is_yes(cells, "consent") else None
    chosen = _chosen_groups(cells["groups"], groups) if "groups" in cells else [people.USUAL_GROUP]
    id = changing.add(
        site, by, cells["name"], consent, chosen, cells.get("starts"), cells.get("ends")
    )
    if cells.get("consent") and not consent:
        site.db.update(PEOPLE, id, declined=True)
    if _is_yes(cells, "revoked"):
        changing.change(site, by, id, changing.PersonChange(revoked=True))
    return id


def _is_yes(cells: dict[str, str], column: str) -> bool:
    word = cells.get(column, "").casefold()
    if word not in YES | NO:
        raise Refused(f"under {column}, write yes or no.")
    return word in YES


def _chosen_groups(cell: str, groups: dict[str, int]) -> list[int]:
    if name_key(cell) in groups:  # one name may itself hold a comma
        return [groups[name_key(cell)]]
    keys = [key for name in re.split("[,;|]", cell) if (key := name_key(name))]
    for key in keys:
        if key not in groups:
            raise Refused(f"there is no group “{key[:100]}”{suggestion(key, groups)}.")
    return [groups[key] for key in keys]
