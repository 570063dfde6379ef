"""A whole paired door rings for a visitor who waits, if its owner wants that."""

import pytest

from doors import frames_of

ADA, STRANGER = 12, 27


def stay(door, person, seconds):
    """Show someone, or nobody, and say whether the bell rang meanwhile."""
    before = door.core.reporter.doorbell.rang_at
    door.show(frames_of((2 * seconds, *filter(None, [person]))), interval=0.5)
    return door.core.reporter.doorbell.rang_at != before


@pytest.mark.slow
def test_only_a_visitor_who_is_left_waiting_rings_and_only_once(paired):
    with paired.running() as door:
        assert not stay(door, STRANGER, 12) and not stay(door, None, 6)
        paired.console.call("PATCH", f"doors/{paired.id}", {"rings_for_waiting": True})
        paired.step_until(lambda: paired.device.state["has_rules"])

        assert not stay(door, STRANGER, 7) and not stay(door, None, 6)  # they only passed by
        assert not stay(door, STRANGER, 7) and not stay(door, None, 2)  # they looked away
        assert stay(door, STRANGER, 3) and not stay(door, STRANGER, 14)
        paired.step_until(lambda: paired.console.get(f"doors/{paired.id}/ring")["ring"])
        assert [each.code for each in door.events("ring")] == ["visitor-waiting"]

        assert not stay(door, None, 6) and not stay(door, STRANGER, 1)
        door.core.gate.ring("bell-button")
        assert not stay(door, STRANGER, 14) and not stay(door, None, 6)

        door.show(frames_of((4, ADA)))
        door.wait_for("granted")
        door.core.gate.relock()
        assert not stay(door, ADA, 12)

        door.core.doorway.unlock("exit-button")  # the visitor does not slip in
        assert not stay(door, None, 2) and not stay(door, STRANGER, 12)
        door.core.gate.relock()
        assert not stay(door, STRANGER, 9) and stay(door, STRANGER, 2)
