"""Sightings that wait, and people whose photos are growing old."""

from collections.abc import Iterator

from facevote.summary import plural
from facevote_console.learning import falling, waiting
from facevote_console.notifications.items import LISTED, Item, names_of
from facevote_console.site.core import Site

ADVICE = "Add new photos of them, before doors begin to refuse them."


def of_site(site: Site) -> Iterator[Item]:
    if count := waiting.count(site):
        words = f"{plural(count, 'sighting')} to approve or reject."
        yield Item("note", words, "/review#sightings", "manager")
    ids = sorted(falling.people(site))
    if len(ids) > LISTED:
        words = f"{names_of(site, ids)} look less and less like their photos. {ADVICE}"
        yield Item("warning", words, "/people?only=falling")
    else:
        for id in ids:
            words = f"{names_of(site, [id])} looks less and less like their photos. {ADVICE}"
            yield Item("warning", words, f"/people/{id}#recognition")
