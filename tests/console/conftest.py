from contextlib import closing

import pytest

from consoles import ADA, BEN, Console
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL, Site
from in_process import InProcessConsole


@pytest.fixture
def console(tmp_path):
    with Console(tmp_path / "site") as running:
        yield running


@pytest.fixture
def local(tmp_path):
    """A console in this process, on the test's own clock."""
    with closing(InProcessConsole(tmp_path / "site")) as running:
        yield running


@pytest.fixture
def ada(console):
    return console.add("Ada Quillfeather", ADA)


@pytest.fixture
def ben(console):
    return console.add("Ben", BEN)


@pytest.fixture
def door(console, ada, ben, tmp_path):
    with console.pair(tmp_path / "front") as running:
        yield running.sync()


@pytest.fixture
def site(tmp_path):
    """With no server."""
    with closing(Site.open_or_make(tmp_path / "site")) as opened:
        preferences.change(opened, TERMINAL, profile="classic", timezone="Europe/Berlin")
        yield opened
