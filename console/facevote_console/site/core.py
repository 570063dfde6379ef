"""A site: its folder, its database, its preferences, and the record of who changed what."""

import secrets
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

import msgspec
import tzlocal
from msgspec import Meta, Struct
from sqlalchemy import Executable, Table, bindparam, or_, select, update

from facevote.media.folders import entries
from facevote_access.keys import new_salt
from facevote_console.changes.kind import Fields, Kind
from facevote_console.db.database import Database, Row
from facevote_console.db.tables.faces import PHOTOS
from facevote_console.db.tables.site import CHANGES
from facevote_console.errors import NotFound
from facevote_console.faces.values import Tools
from facevote_console.faces.worker import Worker
from facevote_console.site import door_photos
from facevote_console.site.clock import Clock, Stopwatch
from facevote_console.site.dropping import drop_groundless
from facevote_console.site.presence import Presence
from facevote_console.site.revision_parts import AGREED
from facevote_console.site.snapshot import Revisions
from facevote_console.site.watchers import Watchers
from facevote_console.storage import drafts
from facevote_console.storage.certificate import make_certificate
from facevote_console.storage.folder import DATABASE, Folder
from facevote_models.errors import FacevoteError
from facevote_models.names import name_key
from facevote_models.private import private_folder
from facevote_models.schema import ProfileName

Role = Literal["viewer", "manager", "owner"]  # each may do all that those before it may
Days = Annotated[int, Meta(ge=1, le=3650)]
NOTICE_DAYS = 14  # for which Now gives notice before a leaver's face is erased
NOUNS = {"people": "person", "kept_out": "face", "passes": "pass"}


class Actor(NamedTuple):
    name: str
    role: Role = "owner"
    account: str | None = None
    session: str | None = None


TERMINAL = Actor("the server's terminal")
CONSOLE = Actor("the console")  # for what it does by itself


class Preferences(Struct, frozen=True):
    timezone: str
    profile: ProfileName = "deep"
    risk: Annotated[float, Meta(ge=1e-6, le=0.01)] = 0.001
    days: Days = 90
    snapshots: bool = False
    snapshot_days: Days = 14
    leaver_days: Annotated[int, Meta(ge=NOTICE_DAYS, le=3650)] | None = 90  # None is never
    learns: bool | None = None  # None on an upgraded site, until its owner has been asked

    @property
    def is_learning(self) -> bool:
        return bool(self.learns) and self.profile == "deep"


class Site:
    def __init__(
        self, root: Path, networks: Path | None = None, clock: Clock | None = None
    ) -> None:
        if not (root / DATABASE).is_file():
            raise FacevoteError(f"there is no site at {root}; `facevote serve` makes one")
        self.db = Database(root.absolute() / DATABASE)
        self.folder, self._networks = Folder(root), networks and networks.absolute()
        self.clock = clock or Clock(self.folder.root)
        self.presence, self.revisions = Presence(self.clock), Revisions(self.db, self.clock)
        self.watchers = Watchers(self.clock)
        self.inspector, self.trainer = Worker(niceness=5), Worker(niceness=10)
        self.is_untidy = True  # files of deleted photos may remain
        self.notice_stopwatch = Stopwatch(self.clock)  # it counts the days of leavers' notice
        self._has_advanced = False  # in the write that is under way
        self.db.before_commit.append(self._finish_write)

    @classmethod
    def open_or_make(
        cls, root: Path, networks: Path | None = None, clock: Clock | None = None
    ) -> Self:
        drafts.settle(root.resolve().parent)  # a restore that was killed may hold the only site
        if not (root / DATABASE).exists():
            if root.exists() and (not root.is_dir() or set(entries(root)) - {"lost+found"}):
                raise FacevoteError(f"{root} is in use, and is no site: name a new or empty folder")
            private_folder(root).chmod(0o700)
            (root / DATABASE).touch(0o600)
        site = cls(root, networks, clock)
        with site.db.write():
            if not site.db.fact("id"):
                make_certificate(site.folder.certificate)
                site.keep(Preferences(_system_zone(), learns=True))
                for name, value in (
                    ("id", new_id()),
                    ("csrf", secrets.token_hex()),
                    ("salt", new_salt()),
                    (AGREED, True),
                ):
                    site.db.set_fact(name, value)
        return site

    @cached_property
    def id(self) -> str:
        return self.db.fact("id")

    @property
    def preferences(self) -> Preferences:
        return msgspec.json.decode(self.db.fact("preferences"), type=Preferences)

    def keep(self, preferences: Preferences) -> None:
        self.db.set_fact("preferences", msgspec.json.encode(preferences).decode())

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.preferences.timezone)

    @property
    def tools(self) -> Tools:
        return Tools(self.preferences.profile, self._networks)

    @property
    def is_trained(self) -> bool:
        return self.db.fact("trained") == self.db.fact("faces")

    def row(self, table: Table, id: str | int) -> Row:
        """Return the row with this id, or refuse with a sentence that says what is missing."""
        is_storable = isinstance(id, str) or abs(id) < 2**63
        row = self.db.first(_by_id(table), {"id": id}) if is_storable else None
        if row is None:
            noun = NOUNS.get(table.name, table.name.removesuffix("s"))
            raise NotFound(f"There is no such {noun}, or not any more.")
        return row

    def id_for(self, table: Table, id_or_name: str) -> str:
        """Return the id for this name. Anything else comes back as it is, and matches nothing."""
        query = select(table.c.id).where(table.c.key == name_key(id_or_name))
        return self.db.scalar(query) or id_or_name

    def record(
        self,
        by: Actor,
        kind: Kind,
        *,
        person: str | None = None,
        door: str | None = None,
        group: int | None = None,
        subject: str | None = None,
        before: Fields | None = None,
        after: Fields | None = None,
        retrain: bool = False,
    ) -> None:
        """Store a change, inside the transaction that makes it."""
        assert self.db.in_transaction
        self.db.insert(
            CHANGES,
            number=self.advance(retrain),
            stamp=self.clock.stamp(),
            actor=by.name,
            kind=kind.name,
            person=person,
            door=door,
            grp=group,
            subject=subject,
            before=before,
            after=after,
        )

    def forget_details(self, id: str) -> None:
        """Empty the changes about a person or a pass of all that could name them."""
        about = or_(CHANGES.c.person == id, CHANGES.c.subject == id)
        self.db.execute(
            update(CHANGES).where(about).values(before=None, after=None, old_detail=None)
        )

    def advance(self, retrain: bool = False) -> int:
        """Have the doors' revisions made anew, and with `retrain` their models too."""
        number = (self.db.fact("number") or 0) + 1
        self.db.set_fact("number", number)
        self._has_advanced = True
        if retrain:
            self.db.set_fact("faces", number)
            self.db.set_fact("failure", None)
        return number

    def _finish_write(self) -> None:
        if self._has_advanced:
            drop_groundless(self)
            door_photos.drop_groundless(self)
        self._has_advanced = False

    def forget_deleted_soon(self) -> None:
        """Have the tidying job take what was deleted off the disk."""
        self.is_untidy = True

    def forget_deleted(self) -> None:
        """Take what was deleted off the disk. If a backup is in the way, it is done later."""

        def photo_ids() -> set[str]:
            with self.db.write():
                return set(self.db.scalars(select(PHOTOS.c.id)))

        are_files_gone, are_rows_gone = self.folder.keep_only(photo_ids), self.db.scrub()
        self.is_untidy = not (are_files_gone and are_rows_gone)

    def close(self) -> None:
        self.inspector.stop()
        self.trainer.stop()
        self.db.close()


@cache
def _by_id(table: Table) -> Executable:
    return select(table).where(table.c.id == bindparam("id"))


def new_id() -> str:
    return secrets.token_hex(8)


def _system_zone() -> str:
    try:
        return str(ZoneInfo(tzlocal.get_localzone_name() or "UTC"))
    except (LookupError, ValueError, OSError):  # the first owner's browser knows it
        return "UTC"
