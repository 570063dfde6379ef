"""Holidays that were added after the backup. A run of days with one name is one thing."""

from datetime import date, timedelta

from sqlalchemy import delete, select

from facevote_console.backup.items import GONE, Aspect, Item, Narrowing, Values
from facevote_console.db.tables.access import HOLIDAYS
from facevote_console.site.core import Site

TO = "/"  # between a run's first day and its last, as in ISO 8601


class Holiday(Aspect):
    """The subject is a day or a run of days. The value is the holiday's name, or else None."""

    def read(self, site: Site) -> Values:
        rows = site.db.rows(select(HOLIDAYS))
        return {Item(self.kind, subject=row["day"]): row["name"] for row in rows}

    def value_in(self, values: Values, item: Item) -> object:
        names = {values.get(day) for day in days_from(*_ends(item))}
        return names.pop() if len(names) == 1 else GONE

    def stricter(self, site: Site, ours: str | None, theirs: str | None) -> str | None:
        return ours or theirs

    def joined(self, narrowings: list[Narrowing]) -> list[Narrowing]:
        runs: list[Narrowing] = []
        for day in sorted(narrowings, key=lambda each: _ends(each.item)):
            if runs and _continues(runs[-1], day):
                first, _ = _ends(runs.pop().item)
                item = Item(self.kind, subject=f"{first}{TO}{day.item.subject}")
                runs.append(day._replace(item=item))
            else:
                runs.append(day)
        return runs

    def label(self, site: Site, item: Item) -> str:
        return str(item.subject).replace(TO, " to ")

    def write(self, site: Site, item: Item, value: str | None) -> None:
        site.db.execute(delete(HOLIDAYS).where(HOLIDAYS.c.day.between(*_ends(item))))
        if value:
            for day in days_from(*_ends(item)):
                site.db.insert(HOLIDAYS, day=day.subject, name=value)


def days_from(first: str, last: str) -> list[Item]:
    ordinals = range(
        date.fromisoformat(first).toordinal(), date.fromisoformat(last).toordinal() + 1
    )
    return [Item("holiday", subject=str(date.fromordinal(day))) for day in ordinals]


def _ends(item: Item) -> tuple[str, str]:
    first, _, last = str(item.subject).partition(TO)
    return first, last or first


def _continues(run: Narrowing, day: Narrowing) -> bool:
    gap = date.fromisoformat(_ends(day.item)[0]) - date.fromisoformat(_ends(run.item)[1])
    return gap == timedelta(days=1) and run.kept == day.kept
