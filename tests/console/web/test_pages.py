"""What all pages share."""

from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from consoles import words_on
from facevote_console.web.rendering import templates
from in_process_door import InProcessDoor


@pytest.mark.parametrize(
    ("offset", "total", "words", "links"),
    [
        (0, 0, "", []),
        (0, 50, "", []),
        (0, 51, "1 to 50 of 51 Next", [50]),
        (50, 51, "Previous 51 to 51 of 51", [0]),
        (3, 10, "Previous 4 to 10 of 10", [0]),
        (100, 100, "The list ends before this page. Last page", [50]),
        (500, 3, "The list ends before this page. Last page", [0]),
        (500, 0, "The list ends before this page. Last page", [0]),
    ],
)
def test_the_pager_always_leads_to_a_page_that_exists(offset, total, words, links):
    parts = templates.get_template("parts.html").make_module({"here": lambda offset: offset})
    pager = str(parts.pages(offset, 50, total))
    assert words_on(pager) == words
    assert [int(each["href"]) for each in BeautifulSoup(pager, "html.parser")("a")] == links


def test_days_are_named_by_the_sites_clock(local, tmp_path):
    InProcessDoor(local, tmp_path / "front").saw("denied", "unknown")
    for later, words in ((0, "today 12:00"), (1, "yesterday 12:00"), (365, "mon 7 jan 2030 12:00")):
        local.clock.error = timedelta(days=later)
        assert words in words_on(local.owner().page("/history")).lower()
