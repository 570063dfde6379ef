"""Taking from the site that a restore replaces everything by which it keeps someone out."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

import msgspec
from sqlalchemy import Table, delete, insert, select
from sqlalchemy.exc import DatabaseError

from facevote_access.protocol import Revision
from facevote_console.backup import (
    holding,
    later_alerts,
    later_changes,
    later_consents,
    later_doors,
    later_history,
    later_learning,
    later_lists,
    later_openings,
    later_privacy,
    later_roll_call,
    leavers,
    logins,
)
from facevote_console.backup.aspects import ASPECTS, read_values
from facevote_console.backup.items import Aspect, Item, Values
from facevote_console.backup.records import Record
from facevote_console.db.tables.access import GROUPS
from facevote_console.db.tables.auth import ACCOUNTS, TOKENS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import KEPT_OUT, PHOTOS, THUMBNAILS
from facevote_console.db.tables.history import WEBHOOKS
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.errors import DamagedSite
from facevote_console.people import kept_out
from facevote_console.site.core import Site
from facevote_console.site.snapshot import SiteSnapshot

DAMAGE = (DamagedSite, DatabaseError)


def carry_over(site: Site, later: Site) -> bool:
    """Make `site` as strict as `later`. Return False if part of `later` is too damaged to read."""
    steps: list[Callable[[Site, Site], None]] = [
        _erase_again,
        later_privacy.carry_over,
        later_doors.carry_over,
        later_openings.carry_over,
        logins.keep_facts,
        logins.drop_stale_secrets,
        *(partial(_hold_stricter, x) for x in ASPECTS.values() if x.kind != "kept-out"),
        leavers.need_both_agreements,
        _keep_faces_out,
        _take_accounts,
        later_learning.carry_over,
        _shut_out_whoever_gains,
        later_lists.carry_over,
        later_history.carry_over,
        later_alerts.carry_over,
        later_roll_call.carry_over,
        later_consents.carry_over,
        later_changes.carry_over,  # last, since other steps ask what the backup did not know
    ]
    is_whole = True
    for step in steps:
        try:
            with site.db.write():
                step(site, later)
        except DAMAGE:
            is_whole = False
    return is_whole


def _erase_again(site: Site, later: Site) -> None:
    holding.erase_again(site, {row["id"]: row["former"] for row in later.db.rows(select(ERASED))})


def _hold_stricter(aspect: Aspect, site: Site, later: Site) -> None:
    ours, theirs = aspect.read(site), aspect.read(later)
    if isinstance(aspect, Record):
        lacking = [item for item in ours if item not in theirs]
        theirs = dict.fromkeys(_taken_away(later, lacking), False)
    holding.hold_stricter(site, ours, theirs, edited=set())


def _taken_away(later: Site, lacking: list[Item]) -> Iterator[Item]:
    """Yield those of the rows that the later site lacks which are to go from the restored one."""
    people = set(later.db.scalars(select(PEOPLE.c.id)))
    groups = set(later.db.scalars(select(GROUPS.c.id)))
    for item in lacking:
        if item.kind == "photo" and item.person is None:
            continue  # it keeps a face out
        if item.kind == "membership" and item.grp not in groups:
            continue  # a group that was deleted loses its doors instead
        # Someone whom the later site never had is revoked instead, and keeps their photos.
        if item.person is None or item.person in people:
            yield item


def _keep_faces_out(site: Site, later: Site) -> None:
    known = set(site.db.scalars(select(KEPT_OUT.c.id)))
    people = set(site.db.scalars(select(PEOPLE.c.id)))
    for id in kept_out.delete_faces(site, holding.RESTORE, kept_out.erased_ids(later)):
        holding.note(site, Item("kept-out-erased", subject=id), backup=False, kept=True)
    for face in later.db.rows(select(KEPT_OUT)):
        if face["id"] in known:
            continue
        person = face["person"] if face["person"] in people else None
        site.db.insert(KEPT_OUT, **{**face, "answer": None, "person": person})
        for photo in later.db.rows(select(PHOTOS).where(PHOTOS.c.kept_out == face["id"])):
            with suppress(FileNotFoundError):
                shutil.copy(later.folder.photos / photo["file"], site.folder.photos)
                site.db.insert(PHOTOS, **{**photo, "answer": None})
                thumbnail = select(THUMBNAILS).where(THUMBNAILS.c.photo == photo["id"])
                site.db.insert(THUMBNAILS, **later.db.rows(thumbnail)[0])
        holding.note(site, Item("kept-out", subject=face["id"]), backup=False, kept=True)


def _take_accounts(site: Site, later: Site) -> None:
    """Whoever could sign in before the restore still can, with the password that they have now."""
    accounts, tokens = site.db.rows(select(ACCOUNTS)), site.db.rows(select(TOKENS))
    for table in (ACCOUNTS, TOKENS, WEBHOOKS):
        _replace_rows(site, later, table)
    logins.keep_newer(site, accounts, tokens)


def _replace_rows(site: Site, later: Site, table: Table) -> None:
    site.db.execute(delete(table))
    if rows := later.db.rows(select(table)):
        site.db.execute(insert(table), [dict(row) for row in rows])


def _shut_out_whoever_gains(site: Site, later: Site) -> None:
    """This is the safety net, for what no narrower thing could hold back."""
    snapshots = SiteSnapshot(later.db, site.clock), SiteSnapshot(site.db, site.clock)
    in_use = select(DOORS.c.id).where(DOORS.c.state != "unpaired")
    shut_out: Values = {}
    for door in sorted(set(site.db.scalars(in_use)) & set(later.db.scalars(in_use))):
        theirs, ours = (
            msgspec.msgpack.decode(x.issue(door).data, type=Revision) for x in snapshots
        )
        gained = holding.gains(site, theirs, ours)
        shut_out |= holding.shut_out(gained.people, gained.passes)
    restored = read_values(site, [ASPECTS["revoked"], ASPECTS["pass-withdrawn"]])
    holding.hold_stricter(site, restored, shut_out, edited=set())
