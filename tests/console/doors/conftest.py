import pytest
from bs4 import BeautifulSoup

from consoles import words_on
from in_process_door import InProcessDoor


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def owner(local):
    return local.owner()


@pytest.fixture
def member(local):
    """Add someone with a PIN, and return their id and that PIN."""

    def add(name, **more):
        id = local.add(name, **more)
        return id, local.call("POST", f"people/{id}/pin", {})["pin"]

    return add


@pytest.fixture
def attention(owner):
    """Return the texts on Now that have this level, or any."""

    def texts(level=""):
        page = BeautifulSoup(owner.page("/"), "html.parser")
        found = page.select(f".notes li.{level}" if level else ".notes li")
        return " ".join(words_on(str(each)) for each in found)

    return texts


@pytest.fixture
def card(owner):
    """Return the tone and the words of a door's card."""

    def read(door, path="/"):
        found = BeautifulSoup(owner.page(path), "html.parser").find(id=f"door-{door.id}")
        return found["class"][-1], " ".join(found.get_text(" ").split())

    return read


@pytest.fixture
def cut_off(local):
    def cut(door):
        door.is_cut_off = True
        local.time.advance(seconds=10)

    return cut
