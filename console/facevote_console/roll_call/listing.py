"""Who is on a roll call's list, from the doors' grants and from what people have marked."""

from datetime import datetime, timedelta
from typing import NamedTuple

from facevote_console.history import visitors
from facevote_console.history.visitors import LastGrant
from facevote_console.roll_call.marks import Mark, marks_of
from facevote_console.site.core import Site
from facevote_models.names import search_key

LONGEST_STAY = 18  # hours for which someone who came before midnight is taken to be inside


class Start(NamedTuple):
    """The moment from which nobody drops off the list."""

    alarm: float
    last_event: int


class Entry(NamedTuple):
    key: str
    name: str
    seen: LastGrant | None
    mark: Mark | None

    @property
    def has_left(self) -> bool:
        return self.seen is not None and self.seen.is_way_out

    @property
    def is_tick_outdated(self) -> bool:
        """Whether they passed a door after their tick. Either way, they were inside since."""
        seen, mark = self.seen, self.mark
        if not (seen and mark and mark.ticked):
            return False
        return seen.event > (mark.last_event or 0) and seen.stamp >= mark.ticked

    @property
    def is_accounted_for(self) -> bool:
        return bool(self.mark and self.mark.ticked) and not self.is_tick_outdated


class Listing(NamedTuple):
    since: float  # whoever was let in since then, and has not left, is listed
    listed: list[Entry]
    others: list[Entry]  # seen since yesterday began, but they left, or came too long ago

    @property
    def unaccounted(self) -> list[Entry]:
        return [each for each in self.listed if not each.is_accounted_for]


def read(site: Site, start: Start, marks: dict[str, Mark]) -> Listing:
    """Return everyone, by name."""
    since = min(_midnight(site, start), start.alarm - LONGEST_STAY * 3600)
    entries = _entries(site, start, marks)
    listing = Listing(since, [], [])
    for each in sorted(entries, key=lambda each: (search_key(each.name), each.key)):
        is_listed = each.mark or (each.seen and _may_be_inside(each.seen, start, since))
        (listing.listed if is_listed else listing.others).append(each)
    return listing


def one(site: Site, start: Start, roll_call: str, key: str) -> Entry | None:
    """Return someone who is listed or among the others, inside a write."""
    return next(iter(_entries(site, start, marks_of(site, roll_call, key), key)), None)


def _entries(
    site: Site, start: Start, marks: dict[str, Mark], only: str | None = None
) -> list[Entry]:
    grants = visitors.last_grants(site, _midnight(site, start, days_before=1), only)
    seen = [Entry(key, grant.name, grant, marks.get(key)) for key, grant in grants.items()]
    unseen = [Entry(key, mark.name, None, mark) for key, mark in marks.items() if key not in grants]
    return seen + unseen


def _midnight(site: Site, start: Start, days_before: int = 0) -> float:
    day = datetime.fromtimestamp(start.alarm, site.zone).date() - timedelta(days=days_before)
    return visitors.start_of(day, site.zone)


def _may_be_inside(seen: LastGrant, start: Start, since: float) -> bool:
    """Someone whose leaving became known only after the alarm has still to be ticked."""
    is_news = seen.stamp > start.alarm or seen.event > start.last_event
    return seen.stamp >= since and (is_news or not seen.is_way_out)


def matching(entries: list[Entry], text: str) -> list[Entry]:
    wanted = search_key(text)
    return [each for each in entries if wanted in search_key(each.name)] if wanted else entries
