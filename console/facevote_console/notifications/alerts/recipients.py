"""Who gets alerts, and of what."""

from msgspec import Struct
from sqlalchemy import literal_column, select

from facevote_access.hours import parse_hours
from facevote_console.db.database import Row
from facevote_console.db.tables.alerts import CHOSEN_PEOPLE, RECIPIENTS
from facevote_console.notifications.alerts.kinds import USUAL_KINDS, AlertKind
from facevote_console.site.core import Site

IDS = select(RECIPIENTS.c.id)
EVERY = select(RECIPIENTS).order_by(literal_column("rowid"))
CHOSEN = select(CHOSEN_PEOPLE).order_by(CHOSEN_PEOPLE.c.person)


class Choices(Struct, kw_only=True, forbid_unknown_fields=True, frozen=True):
    """All that an owner can edit of a recipient."""

    name: str = ""
    kinds: tuple[AlertKind, ...] = USUAL_KINDS
    doors: tuple[str, ...] | None = None  # None is every door, later ones too
    hours: tuple[str, ...] = ("always",)
    people: tuple[str, ...] = ()  # whose arrival it hears of
    pictures: bool = False


class Recipient(Choices, kw_only=True, frozen=True):
    """All of a recipient that may be shown. Its address holds secrets, so that is left out."""

    id: str
    service: str
    targets: str  # its mailboxes or its count of topics; empty for other services
    is_public: bool
    failure: str | None  # of the last try
    is_tested: bool  # its address has taken a test or an alert

    @property
    def title(self) -> str:
        return self.name or self.service

    def follows(self, door: str | None) -> bool:
        """Say whether it hears of this door. None stands for the whole site."""
        return door is None or self.doors is None or door in self.doors

    def is_on_duty(self, site: Site) -> bool:
        """Say whether its hours hold now. While the time is unknown, they always do."""
        local = site.clock.now().astimezone(site.zone)
        return parse_hours(self.hours).covers(local) or not site.clock.is_known()


def ids(site: Site) -> list[str]:
    return site.db.scalars(IDS)


def every(site: Site) -> list[Recipient]:
    return _recipients(site, list(site.db.rows(EVERY)))


def get(site: Site, id: str) -> Recipient:
    return _recipients(site, [site.row(RECIPIENTS, id)])[0]


def _recipients(site: Site, rows: list[Row]) -> list[Recipient]:
    chosen = site.db.rows(CHOSEN) if rows else []
    return [
        Recipient(
            id=row["id"],
            service=row["service"],
            targets=row["targets"],
            is_public=row["is_public"],
            failure=row["failure"],
            is_tested=row["is_tested"],
            name=row["name"],
            kinds=tuple(row["kinds"]),
            doors=None if row["doors"] is None else tuple(row["doors"]),
            hours=tuple(row["hours"]),
            people=tuple(each["person"] for each in chosen if each["recipient"] == row["id"]),
            pictures=row["pictures"],
        )
        for row in rows
    ]
