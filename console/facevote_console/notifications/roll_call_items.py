"""A roll call that is under way, so that every warden finds it from Now."""

from collections.abc import Iterator

from facevote_console.notifications.items import Item
from facevote_console.roll_call import calls
from facevote_console.site.core import Site


def of_site(site: Site) -> Iterator[Item]:
    if call := calls.current(site):
        text = f"A roll call is under way. {call['began_by']} began it."
        yield Item("urgent", text, "/roll-call")
