import pytest

from roll_calls import Office


@pytest.fixture
def office(local, tmp_path):
    return Office(local, tmp_path)
