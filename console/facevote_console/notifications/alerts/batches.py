"""The alerts that wait for a recipient, with those that are alike counted together."""

from typing import NamedTuple

from sqlalchemy import bindparam, case, delete, func, select

from facevote_console.changes.alerts import DOOR_BACK
from facevote_console.db.tables.alerts import WAITING_ALERTS
from facevote_console.notifications.alerts.kinds import DURESS, KINDS, LASTING, AlertKind
from facevote_console.notifications.alerts.queueing import STALE_AFTER
from facevote_console.site.core import Site

ROW = WAITING_ALERTS.c
ALIKE = ROW.kind, ROW.code, ROW.door, ROW.person
WAITING = (
    select(*ALIKE, func.count(), func.min(ROW.happened), func.max(ROW.happened))
    .add_columns(func.max(ROW.event), func.max(ROW.id))
    .where(ROW.recipient == bindparam("recipient"))
    .group_by(*ALIKE, case((ROW.code == DURESS, ROW.id)))
    .order_by(func.min(ROW.id))
)


class Batch(NamedTuple):
    """Alerts of one code at one door. A duress alarm is always alone in its batch."""

    kind: AlertKind
    code: str
    door: str | None
    person: str | None
    size: int
    first: float  # when they happened, like the next
    last: float
    event: int | None  # the newest
    last_row: int

    @property
    def subject(self) -> tuple[str | None, ...]:
        return self.kind, self.code, self.door, self.person

    def shares_message_with(self, other: "Batch") -> bool:
        """A ring's link opens one door, so only other kinds are joined across doors."""
        if self.code == DURESS or self.kind in ("ring", "revocation"):
            return self == other
        return (self.kind, self.code, self.person) == (other.kind, other.code, other.person)


def waiting(site: Site, recipient: str) -> list[Batch]:
    """Return what waits, the most urgent first. A door is offline before it is back."""
    found = [Batch._make(row) for row in site.db.execute(WAITING, {"recipient": recipient})]
    order = list(KINDS)
    return sorted(
        found, key=lambda x: (x.code != DURESS, order.index(x.kind), x.code == DOOR_BACK.name)
    )


def count_alarms(site: Site, recipient: str) -> int:
    return site.db.count(WAITING_ALERTS, ROW.recipient == recipient, ROW.kind == "alarm")


def remove(site: Site, recipient: str, batch: Batch) -> None:
    alike = (column.is_(value) for column, value in zip(ALIKE, batch.subject))
    these = ROW.recipient == recipient, ROW.id <= batch.last_row, *alike
    site.db.execute(delete(WAITING_ALERTS).where(*these))


def remove_stale(site: Site, recipient: str) -> None:
    is_stale = ROW.happened < site.clock.stamp() - STALE_AFTER
    these = ROW.recipient == recipient, is_stale, ROW.kind.not_in(("alarm", *LASTING))
    site.db.execute(delete(WAITING_ALERTS).where(*these))
