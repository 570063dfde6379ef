import pytest

from consoles import ADA, BEN
from in_process_door import InProcessDoor


@pytest.fixture
def ada(local):
    return local.add("Ada", ADA)


@pytest.fixture
def front(local, ada, tmp_path):
    """A door that Ada and Ben may use, on a site that keeps snapshots."""
    local.add("Ben", BEN)
    local.call("PATCH", "settings", {"snapshots": True})
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def owner(local):
    return local.owner()
