"""How long the site keeps things, and whether its doors and its leavers are held to that."""

from facevote.summary import plural
from facevote_console.db.tables.doors import DOORS
from facevote_console.site.core import Site
from facevote_console.site.revision_parts import AGREED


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
    if site.db.has(DOORS) and not is_agreed(site):
        sentences.append("A door may keep its own records, and pictures of faces, for longer.")
    if kept.leaver_days and is_agreed(site):
        sentences.append(
            f"Members' photos and face codes are erased {plural(kept.leaver_days, 'day')} after "
            "their access ends, unless a manager chooses to keep them."
        )
    else:
        sentences.append("Members' photos and face codes are kept until someone erases them.")
    return sentences
