"""Forgetting what doors have learnt of someone, and their choice whether doors may learn them."""

from facevote_console.changes import learnt as kinds
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site import dropping
from facevote_console.site.core import Actor, Site


def forget(site: Site, by: Actor, person: str, door: str | None = None) -> None:
    """Drop someone's sightings and scores, at one door or at all. Doors may learn them again."""
    with site.db.write():
        site.row(PEOPLE, person)
        if door is None:
            dropping.drop(site, lambda table: table.c.person == person)
        else:
            site.row(DOORS, door)
            dropping.drop(site, lambda table: (table.c.person == person) & (table.c.door == door))
        site.record(by, kinds.LEARNT_FORGOTTEN, person=person, door=door)


def set_learns(site: Site, by: Actor, person: str, learns: bool) -> None:
    """Record whether doors may learn someone. If not, what they have learnt is dropped."""
    with site.db.write():
        if site.row(PEOPLE, person)["learns"] != learns:
            site.db.update(PEOPLE, person, learns=learns)
            kind = kinds.LEARNING_ALLOWED if learns else kinds.LEARNING_DECLINED
            before, after = {"learns": not learns}, {"learns": learns}
            site.record(by, kind, person=person, before=before, after=after)
