"""What a restore does about leavers. It erases no face sooner than either site would have."""

from typing import Any

from sqlalchemy import delete, select

from facevote_console.backup.items import Aspect, Item, Values
from facevote_console.db.tables.leavers import KEPT_FACES
from facevote_console.db.tables.people import PEOPLE
from facevote_console.privacy.leavers import choices
from facevote_console.site import retention
from facevote_console.site.core import Site
from facevote_console.site.revision_parts import AGREED


class KeptFace(Aspect):
    """A choice to keep a leaver's face: its last day, True until further notice, or False."""

    def read(self, site: Site) -> Values:
        keeps = {id: until or True for id, until in site.db.scan(*KEPT_FACES.c)}
        people = site.db.scalars(select(PEOPLE.c.id))
        return {Item(self.kind, person=id): keeps.get(id, False) for id in people}

    def stricter(self, site: Site, ours: Any, theirs: Any) -> Any:
        """Return the later word, since a restore must undo neither a keeping nor its end."""
        return theirs

    def write(self, site: Site, item: Item, value: Any) -> None:
        site.db.execute(delete(KEPT_FACES).where(KEPT_FACES.c.person == item.person))
        if value:
            until = None if value is True else value
            site.db.execute(choices.KEEP, {"person": item.person, "until": until})


def fewer_days(site: Site, ours: int | None, theirs: int | None) -> int | None:
    """Return the shorter time. A later "never" is a choice to keep every face, so it stands."""
    return theirs if ours is None or theirs is None else min(ours, theirs)


def need_both_agreements(site: Site, later: Site) -> None:
    """The later site's shorter times now hold, and no owner has seen what those would delete."""
    if not retention.is_agreed(later):
        site.db.set_fact(AGREED, False)
