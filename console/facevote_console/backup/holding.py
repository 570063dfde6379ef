"""Holding back what a backup allows and a later witness does not. All of it runs in a write."""

from collections.abc import Iterable, Mapping
from typing import Any

from sqlalchemy import delete, insert, select

from facevote_access.compare import Excess, compare
from facevote_access.protocol import Revision
from facevote_access.revisions import site_policy
from facevote_access.terms import EARLIEST
from facevote_console.access import passes
from facevote_console.backup.aspects import ASPECTS
from facevote_console.backup.items import GONE, Item, Narrowing, Values
from facevote_console.changes.backup import ITEM_HELD_BACK, PERSON_HELD_BACK
from facevote_console.changes.kind import Kind
from facevote_console.db.tables.access import GROUPS, PASSES
from facevote_console.db.tables.backup import HELD_BACK
from facevote_console.db.tables.people import ERASED, PEOPLE
from facevote_console.privacy import erasing
from facevote_console.site.core import Actor, Site

RESTORE = Actor("the restore")
CHANGE_THE_MODELS = {"membership", "admission", "photo", "kept-out", "risk", "profile", "pairing"}


def hold_stricter(site: Site, restored: Values, later: Values, edited: set[Item]) -> None:
    """Hold back each item of which `later` has a stricter value than `restored`.

    Items that were `edited` after the restore stay as they are. `restored` is kept up to date.
    """
    for kind, aspect in ASPECTS.items():
        narrowings = []
        for item in [each for each in later if each.kind == kind and each not in edited]:
            ours = aspect.value_in(restored, item)
            if ours is GONE or ours == later[item]:
                continue
            kept = aspect.stricter(site, ours, later[item])
            if kept != ours:
                narrowings.append(Narrowing(item, ours, kept))
                restored[item] = kept
        for item, backup, kept in aspect.joined(narrowings):
            label = aspect.label(site, item)
            removed = aspect.restrict(site, item, kept)
            note(site, item, backup, kept, label, removed)


def note(
    site: Site,
    item: Item,
    backup: Any,
    kept: Any,
    label: str | None = None,
    removed: bytes | None = None,
) -> None:
    """Record something that has been held back, and list it once however often it is narrowed."""
    record(site, RESTORE, (ITEM_HELD_BACK, PERSON_HELD_BACK), item, label, backup, kept)
    same_item = [HELD_BACK.c[field] == value for field, value in item._asdict().items()]
    listed = site.db.first(
        select(HELD_BACK.c.id, HELD_BACK.c.backup, HELD_BACK.c.kept).where(*same_item)
    )
    if listed:
        site.db.execute(delete(HELD_BACK).where(HELD_BACK.c.id == listed["id"]))
        if listed["kept"] == backup:
            backup = listed["backup"]
    site.db.insert(
        HELD_BACK,
        **item._asdict(),
        label=label,
        backup=backup,
        kept=kept,
        number=site.db.fact("number"),
        removed=removed,
    )


def record(
    site: Site,
    by: Actor,
    kinds: tuple[Kind, Kind],
    item: Item,
    label: str | None,
    before: Any,
    after: Any,
) -> None:
    """Record an item's change as the first of `kinds` or, if it is a person's, as the second."""
    person = item.person
    if item.grp and not person:
        person = site.row(GROUPS, item.grp)["owner"]
    site.record(
        by,
        kinds[1] if person else kinds[0],
        person=person,
        door=item.door,
        group=item.grp,
        subject=item.subject,
        before={"value": before},
        after={"item": item.kind, "label": label, "value": after},
        retrain=item.kind in CHANGE_THE_MODELS,
    )


def gains(site: Site, later: Revision, restored: Revision) -> Excess:
    """Return what a door would allow from now on that its `later` revision did not."""
    since = site.clock.now() if site.clock.is_known() else EARLIEST
    return compare(site_policy(later), site_policy(restored), since).gained


def shut_out(people: Iterable[str], guest_passes: Iterable[str]) -> Values:
    """Return the values with which these people and passes open no door at all."""
    revoked = {Item("revoked", person=id): True for id in people}
    return revoked | {Item("pass-withdrawn", subject=id): True for id in guest_passes}


def erase_again(site: Site, erased: Mapping[str, str | None]) -> None:
    """Erase these ids, and remember them all. Each may come with the hash of a former name."""
    for id in sorted(erased.keys() & site.db.scalars(select(PEOPLE.c.id))):
        erasing.delete(site, RESTORE, id)
        note(site, Item("erased", subject=id), backup=False, kept=True)
    for id in sorted(erased.keys() & site.db.scalars(select(PASSES.c.id))):
        passes.delete(site, id)
        note(site, Item("erased", subject=id), backup=False, kept=True)
    if rows := [{"id": id, "former": former} for id, former in erased.items()]:
        site.db.execute(insert(ERASED).prefix_with("OR IGNORE"), rows)
