"""The state machine's moves in the orders that once leaked. A short run may never draw them."""

import pytest

from console.seams import plain_model as plain
from console.seams.test_every_move import EveryMove

# Each step is a move's name and its arguments. Person 0 may use door 0.
STEPS = {
    "a rename and a new device after a door's own revocation": [
        ("revoke_at_the_door", 0, 0),
        ("rename", 0, 5),
        ("replace_a_device", 0),
    ],
    "an old page after the end of access": [
        ("set_end", 0, -1),
        ("correct_the_name_in_every_old_page", 5),
    ],
    "a double click": [("make_a_pin_with_a_double_click", 0)],
    "a restore after a second factor that the door never heard of": [
        ("make_a_pin_with_a_double_click", 0),
        ("back_up",),
        ("cut_or_mend_a_link", 0),
        ("ask_for_card_and_pin", 0, ["always"]),
        ("restore", -1, False),
        ("cut_or_mend_a_link", 0),
    ],
}


@pytest.fixture
def machine():
    machine = EveryMove()
    yield machine
    machine.teardown()


@pytest.mark.parametrize("fault", STEPS)
def test_the_doors_agree_with_the_model_after_each_step(machine, fault):
    machine.begin([next(iter(plain.HOURS))])
    assert machine.model.ways_in(machine.doors[0].id, machine.now)
    for move, *arguments in STEPS[fault]:
        getattr(machine, move)(*arguments)
        machine.doors_and_pages_agree_with_the_model()
