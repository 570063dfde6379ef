"""How long the site keeps things, and whether its doors and its leavers are held to that."""

from sqlalchemy import select

from facevote.summary import plural
from facevote_console.db.tables.doors import DOORS
from facevote_console.site.abilities import Abilities
from facevote_console.site.core import Site
from facevote_console.site.revision_parts import AGREED, read_retention


def is_agreed(site: Site) -> bool:
    """Say whether leavers' faces are erased, and doors delete, by the site's settings."""
    return bool(site.db.fact(AGREED))


def in_words(site: Site) -> list[str]:
    """Return sentences that tell a member or a visitor how long things are kept."""
    kept = site.preferences
    sentences = [f"Records of who came and when are kept for {plural(kept.days, 'day')}."]
    if kept.snapshots:
        sentences.append(
            "A small picture of each visitor's face is kept for "
            f"{plural(min(kept.days, kept.snapshot_days), 'day')}."
        )
    if kept.is_learning:
        sentences.append(
            "Doors learn members' faces from their visits. A few sightings, which are face codes "
            "made at the door, are kept until newer ones replace them or the face is erased. "
            "A member can decline this. A sighting of someone who looks like a member may be "
            "kept too."
        )
    if _may_doors_keep_more(site):
        sentences.append("A door may keep its own records, and pictures of faces, for longer.")
    if kept.leaver_days and is_agreed(site):
        sentences.append(
            f"Members' photos and face codes are erased {plural(kept.leaver_days, 'day')} after "
            "their access ends, unless a manager keeps them, or they are needed to tell "
            "two faces apart."
        )
    else:
        sentences.append("Members' photos and face codes are kept until someone erases them.")
    return sentences


def _may_doors_keep_more(site: Site) -> bool:
    """Say whether a door that has ever run has yet to confirm that it goes by today's settings."""
    asked = read_retention(site.db)
    have_run = select(DOORS.c.abilities).where(
        DOORS.c.state == "paired", DOORS.c.abilities.is_not(None)
    )
    logs = [Abilities.stored(text).log for text in site.db.scalars(have_run)]
    return any(not asked.is_agreed or log is None or log.retention != asked for log in logs)
