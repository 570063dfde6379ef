"""Notice of the faces that are about to be erased, and the question that follows an upgrade."""

from collections.abc import Iterator
from datetime import datetime

from facevote.summary import plural
from facevote_console.notifications.items import Item
from facevote_console.privacy.leavers import notice
from facevote_console.site import retention
from facevote_console.site.core import Site
from facevote_console.site.typed_dates import day_in_words


def of_site(site: Site) -> Iterator[Item]:
    if not retention.is_agreed(site):
        words = (
            "Leavers' faces can now be erased by themselves, and doors can keep as little as the "
            "console. Neither happens until an owner has seen what would go, and agreed."
        )
        yield Item("note", words, "/retention", "owner")
    elif shown := notice.shown(site):
        yield Item("note", " ".join(_sentences(site, shown)), "/retention", "manager")


def _sentences(site: Site, shown: notice.Notice) -> Iterator[str]:
    if shown.first_due:
        day = day_in_words(datetime.fromtimestamp(shown.first_due, site.zone))
        when = f"on {day}" if shown.due == 1 else f"from {day}"
        yield f"The photos and face codes of {plural(shown.due, 'leaver')} will be erased {when}."
    if shown.undecided:
        faces = plural(shown.undecided, "leaver's face", "leavers' faces")
        yield f"Decide about {faces} that might pass as a member if erased."
