import pytest

from consoles import ADA, BEN
from in_process_door import InProcessDoor


@pytest.fixture
def ada(local):
    return local.add("Ada", ADA, range(1, 4))


@pytest.fixture
def front(local, ada, tmp_path):
    local.add("Ben", BEN, range(1, 4))
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def owner(local):
    return local.owner()
