"""Every page says a start or an end alike, in the site's zone, however it was typed."""

import pytest

from consoles import words_on
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from restores import back_up, restore


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("2030-01-04", "the end of Fri 4 Jan 2030"),
        ("2030-01-04T23:00:00Z", "the end of Fri 4 Jan 2030"),
        ("2030-01-04T12:30:00-05:00", "Fri 4 Jan 2030 18:30"),
    ],
)
def test_an_end_reads_the_same_on_each_page(local, typed, words):
    preferences.change(local.site, TERMINAL, timezone="Europe/Berlin")
    ada, backup = local.add("Ada"), back_up(local)
    local.change(ada, starts="2030-01-02", ends=typed)
    restore(local, backup)
    owner = local.owner()
    for page in ("/people", f"/people/{ada}", "/restore"):
        shown = words_on(owner.page(page))
        assert words in shown and "Wed 2 Jan 2030" in shown and "2030-01" not in shown, page
