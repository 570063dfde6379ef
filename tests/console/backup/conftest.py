import pytest

from in_process_door import InProcessDoor


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def member(local):
    """Add someone with a PIN, and return their id. The PINs are in `member.pins`."""

    def add(name, **more):
        id = local.add(name, **more)
        add.pins[id] = local.call("POST", f"people/{id}/pin", {})["pin"]
        return id

    add.pins = {}
    return add


@pytest.fixture
def group(local, front):
    """Add a group or, with an `id`, replace its rule."""

    def save(name="Staff", id=None, **rule):
        rule = {"name": name, "doors": [front.id], "hours": ["always"]} | rule
        return local.call(*(("PUT", f"groups/{id}") if id else ("POST", "groups")), rule)["id"]

    return save
