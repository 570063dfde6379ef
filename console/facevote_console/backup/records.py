"""Items that a site either has or lacks: a membership, a key, a photo, a token."""

from typing import Any, Self
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct
from sqlalchemy import delete, func, select
from sqlalchemy.exc import IntegrityError

from facevote_console.backup.fields import check_maker_may
from facevote_console.backup.items import Item, TableAspect, Values
from facevote_console.changes.alerts import recipient_label
from facevote_console.db.tables.access import GROUPS
from facevote_console.db.tables.alerts import LAST_CHANGE, LAST_EVENT, RECIPIENTS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import ANSWERS, THUMBNAILS
from facevote_console.db.tables.history import EVENTS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import Conflict
from facevote_console.limits import MAX_CARDS_EACH
from facevote_console.people import keys, photos
from facevote_console.site.core import Site
from facevote_models.private import write_private

KEY_NAMES = {"pin": "PIN", "duress": "duress PIN"}


class Removed(Struct):
    """What was taken out of the site, and can be put back."""

    row: dict[str, Any]
    file: bytes = b""  # a photo's, like the next
    thumbnail: bytes = b""

    @classmethod
    def decoded(cls, data: bytes) -> Self:
        return msgspec.msgpack.decode(data, type=cls)


class Record(TableAspect):
    """A row that gives access. Its value is True, or False once it has been taken out."""

    def read(self, site: Site) -> Values:
        return {self.item(row): True for row in site.db.rows(select(*self.id_columns()))}

    def value_in(self, values: Values, item: Item) -> bool:
        return values.get(item, False)

    def stricter(self, site: Site, ours: bool, theirs: bool) -> bool:
        return ours and theirs

    def row(self, site: Site, item: Item) -> dict[str, Any]:
        return dict(site.db.rows(select(self.table).where(*self.where(item)))[0])

    def label(self, site: Site, item: Item) -> str | None:
        if item.grp:
            return site.row(GROUPS, item.grp)["name"]
        return self.row(site, item).get("name")

    def restrict(self, site: Site, item: Item, value: bool) -> bytes:
        removed = self.pack(site, item)
        site.db.execute(delete(self.table).where(*self.where(item)))
        return msgspec.msgpack.encode(removed)

    def put_back(self, site: Site, item: Item, value: bool, removed: bytes | None) -> None:
        try:
            self.unpack(site, Removed.decoded(removed or b""))
        except IntegrityError:
            raise Conflict("Something else has taken its place.") from None

    def pack(self, site: Site, item: Item) -> Removed:
        return Removed(self.row(site, item))

    def unpack(self, site: Site, removed: Removed) -> None:
        # An upgrade may have dropped a column since the row was taken out.
        columns = {name: value for name, value in removed.row.items() if name in self.table.c}
        site.db.insert(self.table, **columns)


class Admission(Record):
    def unpack(self, site: Site, removed: Removed) -> None:
        if site.row(DOORS, removed.row["door"])["state"] == "unpaired":
            raise Conflict("The door is unpaired.")
        super().unpack(site, removed)


class Key(Record):
    def label(self, site: Site, item: Item) -> str:
        key = self.row(site, item)
        return KEY_NAMES.get(key["kind"], f"card ({key['label']})" if key["label"] else "card")

    def restrict(self, site: Site, item: Item, value: bool) -> bytes:
        keys.note_if_a_card(site, keys.get(site, str(item.subject)))
        return super().restrict(site, item, value)

    def unpack(self, site: Site, removed: Removed) -> None:
        person, kind = removed.row["person"], removed.row["kind"]
        held = site.db.scalars(select(KEYS.c.kind).where(KEYS.c.person == person))
        if held.count(kind) >= (MAX_CARDS_EACH if kind == "card" else 1):
            raise Conflict("They have been given another since.")
        if kind == "duress" and "pin" not in held:
            raise Conflict("A duress PIN needs a usual PIN.")
        digests = {removed.row["digest"], removed.row.get("number_digest")} - {None}
        if site.db.has(KEYS, KEYS.c.digest.in_(digests) | KEYS.c.number_digest.in_(digests)):
            raise Conflict("Something else has taken its place.")
        super().unpack(site, removed)


class Photo(Record):
    """Its file moves into the database, where no training sees it and an erasure does."""

    def pack(self, site: Site, item: Item) -> Removed:
        row = self.row(site, item)
        thumbnail = select(THUMBNAILS.c.jpeg).where(THUMBNAILS.c.photo == row["id"])
        file = (site.folder.photos / row["file"]).read_bytes()
        return Removed(row, file, site.db.scalar(thumbnail))

    def unpack(self, site: Site, removed: Removed) -> None:
        if person := removed.row["person"]:
            photos.check_consent(site, person)
        if not site.db.has(ANSWERS, ANSWERS.c.id == removed.row["answer"]):
            removed.row["answer"] = None
        write_private(site.folder.photos / removed.row["file"], removed.file)
        super().unpack(site, removed)
        site.db.insert(THUMBNAILS, photo=removed.row["id"], jpeg=removed.thumbnail)


class Token(Record):
    def unpack(self, site: Site, removed: Removed) -> None:
        check_maker_may(site, removed.row["account"], removed.row["role"])
        super().unpack(site, removed)


class Webhook(Record):
    def label(self, site: Site, item: Item) -> str | None:
        return urlsplit(self.row(site, item)["url"]).hostname  # the rest is often a secret

    def unpack(self, site: Site, removed: Removed) -> None:
        super().unpack(site, Removed(removed.row | cursors_at_the_end(site)))


class Recipient(Record):
    def label(self, site: Site, item: Item) -> str | None:
        return recipient_label(self.row(site, item))

    def unpack(self, site: Site, removed: Removed) -> None:
        if not site.db.has(RECIPIENTS):  # nothing has been reading the record meanwhile
            pass_over_unalerted(site)
        super().unpack(site, removed)


def pass_over_unalerted(site: Site) -> None:
    """Have alerts tell only of what happens from now on."""
    cursors = cursors_at_the_end(site)
    site.db.set_fact(LAST_EVENT, cursors["sent"])
    site.db.set_fact(LAST_CHANGE, cursors["sent_change"])


def cursors_at_the_end(site: Site) -> dict[str, int]:
    """Return the columns with which a webhook hears only of what happens from now on."""
    return {
        "sent": site.db.scalar(select(func.max(EVENTS.c.id))) or 0,
        "sent_change": site.db.scalar(select(func.max(CHANGES.c.id))) or 0,
    }


class KeptOutFace(Record):
    """A face that was kept out after the backup. The backup's version is not to have it."""

    def put_back(self, site: Site, item: Item, value: bool, removed: bytes | None) -> None:
        site.db.execute(delete(self.table).where(*self.where(item)))
