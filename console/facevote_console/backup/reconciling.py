"""After a restore: shutting out again whoever had been shut out since the backup."""

import json
from contextlib import suppress
from datetime import UTC, datetime

from facevote_access.compare import compare
from facevote_access.protocol import Member, Revision, digest
from facevote_console.access import passes
from facevote_console.db.database import Row
from facevote_console.doors import doors
from facevote_console.privacy import erasing
from facevote_console.site.core import Actor, Site
from facevote_device.settings.schema import SettingsError
from facevote_device.state.revision import ReceivedRevision, read_revision

RESTORE = Actor("the restore")


def reconcile(site: Site, door: Row, memory: bytes) -> None:
    """`memory` is the last revision that this door had, if any."""
    if digest(memory) != door["has_revision"]:  # or it has heard nothing that the backup had not
        with suppress(SettingsError):
            follow(site, door, memory)
    with site.db.write():
        site.db.update("doors", door["id"], must_reconcile=False)
        site.advance()
    erasing.discard_models(site)
    site.forget_deleted()


def follow(site: Site, door: Row, revision: bytes) -> None:
    """Grant nothing that a later revision for this door did not."""
    restored, later = map(
        read_revision, (site.revisions.current().issue(door["id"]).data, revision)
    )
    if later.revision.site == site.id:
        with site.db.write():
            _restrict(site, door, restored, later)


def _restrict(site: Site, door: Row, restored: ReceivedRevision, later: ReceivedRevision) -> None:
    erase_again(site, later.revision.erased)
    if later.revision.is_locked_down and not restored.revision.is_locked_down:
        site.db.update("doors", door["id"], locked_down=True)
        site.record_sentence(RESTORE, "locked a door down again", door=door["id"], shuts_out=True)
    if not later.revision.infrared_face:
        doors.allow_infrared_face(site, RESTORE, door["id"], False)
    _restrict_keys(site, door, restored.revision, later.revision)
    hold(site, [each.id for each in later.revision.members if each.is_revoked])
    hold(site, compare(later.policy, restored.policy, datetime.now(UTC)).gained.people)


def _restrict_keys(site: Site, door: Row, restored: Revision, later: Revision) -> None:
    """A card that was lost since, a PIN that was changed, a spent pass, a stricter mode."""

    def held(member: Member) -> set[str | None]:
        return {member.pin, member.duress, *member.cards}

    since = {each.id: held(each) for each in later.members}
    for member in (each for each in restored.members if each.id in since):
        for key in filter(None, held(member) - since[member.id]):
            site.db.run("DELETE FROM keys WHERE digest = ?", key)
            site.record_sentence(
                RESTORE, "took from {} a PIN or card that they no longer had", member.id
            )
    good = {x.id for x in later.passes if not (x.is_withdrawn or (x.is_single and x.is_used))}
    for id in {each.id for each in restored.passes} - good:
        site.db.update("passes", id, withdrawn=True)
    site.db.update(
        "doors",
        door["id"],
        modes=json.dumps(later.modes),
        infrared_with_pin=later.infrared_with_pin,
    )
    site.advance()


def erase_again(site: Site, ids: list[str]) -> None:
    for id in set(ids) & set(site.db.column("SELECT id FROM people")):
        erasing.delete(site, RESTORE, id)
    for id in set(ids) & set(site.db.column("SELECT id FROM passes")):
        passes.delete(site, id)
    site.db.sqlite.executemany("INSERT OR IGNORE INTO erased VALUES (?, NULL)", zip(ids))


def hold(site: Site, ids: list[str]) -> None:
    for id in ids:
        statement = "UPDATE people SET revoked = 1, held = 1 WHERE id = ? AND NOT revoked"
        if site.db.run(statement, id).rowcount:
            what = "revoked {}, who had lost access since the backup"
            site.record_sentence(RESTORE, what, id, shuts_out=True)
