import pytest

from doors import SteppedDoor, frames_of


@pytest.mark.parametrize("fps", [1, 2, 3, 15])
@pytest.mark.parametrize(("level", "fault"), [(0, "camera-black"), (1, "camera-frozen")])
def test_a_slow_cameras_black_or_frozen_picture_is_reported(model, fps, level, fault):
    """The loop also gets a turn between frames, every quarter of a second."""
    waits = [None] * int(3.99 / fps)
    good, (still,) = frames_of((3,)), frames_of((1,))
    with SteppedDoor(model, None) as door:
        for frame in [*[still * level] * 4 * fps, *good]:
            door.show([frame, *waits], 1 / fps / (1 + len(waits)))
    assert [(each.kind, each.code) for each in door.events("fault", "recovered")] == [
        ("fault", fault),
        ("recovered", fault),
    ]
