"""A card that was taken away stays away from lists, through a restore."""

import pytest

from in_process_door import InProcessDoor
from listing import codes, imported
from restores import WITNESSES, back_up, restore


@pytest.mark.parametrize("witness", WITNESSES)
def test_no_list_gives_back_a_card_that_a_restore_held_back(local, tmp_path, witness):
    ada, door = local.add("Ada"), InProcessDoor(local, tmp_path / "front")
    card = local.call("POST", f"people/{ada}/cards", {"number": "787436"})["id"]
    door.sync()
    backup = back_up(local)
    local.call("DELETE", f"keys/{card}")
    door.sync()
    restore(local, backup, witness)
    door.sync()
    assert codes(imported(local, "name,card\nAda,787436\n")) == ["card-taken"]
    assert door.sync().present(card="787436") == "unknown-card"
