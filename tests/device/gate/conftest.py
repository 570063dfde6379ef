from contextlib import closing

import pytest


@pytest.fixture
def office(tmp_path):
    """An `Office` at noon on a Monday, whose door may stand open."""
    from device.gate.offices import Office  # most tests of the gate need no console

    with closing(Office(tmp_path)) as office:
        yield office
