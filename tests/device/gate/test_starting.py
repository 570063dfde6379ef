"""A real door's process that starts during a fire, or after it was told to lock."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from consoles import ADA, Console
from doors import lock_settings
from held_doors import Board
from support import wait_until

pytestmark = pytest.mark.slow
FIRE, OTHER_FIRE, BUTTON = 26, 16, 27
ACTIVE, INACTIVE, UNREADABLE = 0, 1, "broken"
LAG = 0.8  # seconds for which an input that was just claimed reads as inactive
WIRED = f"{lock_settings()}[console]\nremote_unlock = true\n[exit_button]\npin = {BUTTON}\n"
FIRE_INPUT = f"[fire]\npin = {FIRE}\n"


class Entrance:
    def __init__(self, console, member, folder):
        self.console = console
        self.door = console.pair(folder / "front", folder.name, settings=WIRED + FIRE_INPUT)
        self.board = Board(self.door, folder)
        rule = {"name": folder.name, "doors": [self.door.id], "hours": ["always"]}
        console.change(member, groups=[console.call("POST", "groups", rule)["id"]])
        self.set(may_stand_open=True)

    def set(self, **fields):
        self.console.call("PATCH", f"doors/{self.door.id}", fields)

    def set_hours(self):
        start, end = (datetime.now(UTC) + timedelta(hours=hours) for hours in (-2, 2))
        self.set(unlock_hours=[f"daily {start:%H:%M}-{end:%H:%M}"], first_person_in=False)

    def lock_now(self):
        self.console.call("POST", f"doors/{self.door.id}/lock")

    def edit_settings(self, old, new):
        count = len(self.door.events("reloaded"))
        self.door.config.write_text(self.door.config.read_text().replace(old, new))
        wait_until(lambda: self.door.events("reloaded")[count:])

    @property
    def opening(self):
        return self.door.state["status"]["opening"]

    def settle(self):
        """Wait until the door has had every chance to open."""
        self.door.sync()
        wait_until(lambda: self.opening["obstacle"] != "starting")
        time.sleep(LAG + 0.7)

    def release(self, lag=LAG):
        self.set(on_fire="release")
        self.board.set_input(FIRE, ACTIVE, lag)
        self.board.start_door()
        wait_until(self.board.is_unlocked)

    def release_and_lock(self, lag=LAG):
        self.release(lag)
        self.lock_now()
        wait_until(lambda: not self.board.is_unlocked())
        self.door.sync()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        with Console(tmp_path_factory.mktemp("starting") / "site") as console:
            yield console, console.add("Ada", ADA)


@pytest.fixture
def entrance(site, tmp_path):
    entrance = Entrance(*site, tmp_path)
    yield entrance
    entrance.door.__exit__()


@pytest.mark.parametrize(("how", "lag"), [("stop", 0), ("stop", LAG), ("kill", LAG)])
def test_lock_now_in_a_fire_outlives_a_restart_until_the_input_is_inactive(entrance, how, lag):
    board = entrance.board
    entrance.release_and_lock(lag)
    getattr(entrance.door, how)()
    board.start_door()
    entrance.settle()
    assert entrance.opening["is_fire"] and not board.openings()
    board.set_input(FIRE, INACTIVE)
    wait_until(lambda: not entrance.opening["is_fire"])
    board.set_input(FIRE, ACTIVE)
    wait_until(board.is_unlocked)


def test_a_lock_down_that_was_lifted_in_a_fire_outlives_a_restart(entrance):
    entrance.release()
    for is_on in (True, False):
        entrance.set(locked_down=is_on)
        entrance.door.sync()
    entrance.door.stop()
    entrance.board.start_door()
    entrance.settle()
    assert not entrance.board.openings()


def test_lock_now_in_a_fire_outlives_an_input_that_is_moved_removed_or_unreadable(entrance):
    board, moved = entrance.board, f"[fire]\npin = {OTHER_FIRE}\n"
    entrance.release_and_lock()
    board.set_input(OTHER_FIRE, ACTIVE, LAG)
    for old, new in ((FIRE_INPUT, moved), (moved, "# none\n"), ("# none\n", FIRE_INPUT)):
        entrance.edit_settings(old, new)
        entrance.settle()
        assert board.openings() == 1
    board.set_input(FIRE, UNREADABLE)
    entrance.door.child.wait(20)
    board.set_input(FIRE, ACTIVE, LAG)
    board.start_door()
    entrance.settle()
    assert not board.openings()


def test_lock_now_in_a_fire_outlives_a_start_with_the_rules_in_doubt(entrance):
    door = entrance.door
    entrance.release_and_lock()
    door.stop()
    door.config.write_text(door.config.read_text().replace("[fire]", "[frie]"))
    entrance.board.start_door()
    wait_until(lambda: door.events("fault")[-1]["code"] == "rules-in-doubt")
    entrance.edit_settings("[frie]", "[fire]")
    entrance.settle()
    assert not entrance.board.openings()


def test_a_door_that_starts_in_a_fire_does_not_begin_its_open_hours(entrance):
    entrance.set_hours()
    entrance.board.start_door()
    wait_until(entrance.board.is_unlocked)
    entrance.door.stop()
    entrance.board.set_input(FIRE, ACTIVE, LAG)
    entrance.board.start_door()
    entrance.settle()
    assert entrance.opening["is_ended"] and not entrance.board.openings()


ORDERS = {
    "lock now": Entrance.lock_now,
    "lock-down": lambda entrance: entrance.set(locked_down=True),
    "the owner's word": lambda entrance: entrance.set(may_stand_open=False),
    "no hours": lambda entrance: entrance.set(unlock_hours=[]),
    "all-clear": lambda entrance: entrance.console.call("DELETE", "evacuation"),
}


@pytest.mark.parametrize("order", ORDERS)
def test_a_door_that_was_told_to_lock_while_it_was_stopped_never_opens(entrance, order):
    door = entrance.door
    # With no input to wait for, only the wait for the console can keep it locked.
    door.config.write_text(door.config.read_text().replace(FIRE_INPUT, ""))
    if order == "all-clear":
        entrance.set(on_fire="release")
        entrance.console.call("POST", "evacuation")
    else:
        entrance.set_hours()
    entrance.board.start_door().sync()
    wait_until(entrance.board.is_unlocked)
    door.stop()
    ORDERS[order](entrance)
    entrance.board.start_door()
    entrance.settle()
    assert not entrance.board.openings()


def test_with_its_console_away_it_waits_and_then_opens_but_lets_people_out_meanwhile(entrance):
    board, door = entrance.board, entrance.door
    entrance.set_hours()
    board.start_door().sync()
    door.stop()
    entrance.console.stop()
    try:
        count, began = len(door.events("unlocked")), time.monotonic()
        board.start_door()
        board.set_input(BUTTON, ACTIVE)
        wait_until(lambda: len(door.events("unlocked")) == count + 2, 60)
        assert time.monotonic() - began >= 20 and board.is_unlocked()
        assert [x["code"] for x in door.events("unlocked")[count:]] == ["exit-button", "open-hours"]
    finally:
        entrance.console.start()
