import cv2
import numpy as np
import pytest

from doors import SteppedDoor, frames_of, running_door
from facevote_device.state.folder import DoorState
from facevote_trainer.doorstep import STONE, scene, wall, write_clip
from support import is_private, lines, refusal, run


@pytest.fixture
def config(home):
    return home / "door.toml"


@pytest.fixture
def aim(tmp_path):
    def aim(frames, *options, status=0):
        source = ("--source", write_clip(tmp_path / "clip.avi", frames)) if frames else ()
        checks = lines("aim", *source, "--frame", tmp_path / "aim.jpg", *options, status=status)
        return {each["name"]: each for each in checks}

    return aim


def empty(behind, count=45):
    random = np.random.default_rng(0)
    return [scene([], random, behind) for _ in range(count)]


def test_it_draws_the_view_and_stores_no_scene(aim, config, tmp_path):
    checks = aim(frames_of((30,), (15, 12)))
    assert [checks[name]["status"] for name in ("aim", "light", "scene")] == ["ok"] * 3
    assert cv2.imread(str(tmp_path / "aim.jpg")).shape == (240, 320, 3)
    assert is_private(tmp_path / "aim.jpg") and DoorState(config).read("scene") is None


def test_it_says_what_to_change(aim, config):
    assert "pattern" in aim(empty(np.full_like(wall(), (150, 180, 200))))["scene"]["fix"]
    assert "lamp" in aim(empty(wall() // 4))["light"]["fix"]
    config.write_text("[recognition]\nzone = [0.8, 0, 1, 1]")
    assert "outside the zone" in aim(frames_of((45, 12)))["aim"]["detail"]


def test_a_moved_camera_is_adopted_while_the_door_is_stopped(aim, model, config):
    with SteppedDoor(model, config) as door:
        door.show(empty(wall(STONE)))
    assert "--adopt" in aim(frames_of((45,)))["scene"]["fix"]
    assert "adopted" in aim(frames_of((45,)), "--adopt")["scene"]["detail"]
    with SteppedDoor(model, config) as door:
        assert door.visit(12, turns=True) == "granted"


def test_a_view_with_a_face_in_it_is_not_adopted(config, tmp_path):
    clip = write_clip(tmp_path / "clip.avi", frames_of((45, 12)))
    assert "adopt" in refusal("aim", "--adopt", "--source", clip, "--frame", tmp_path / "a.jpg")
    assert DoorState(config).read("scene") is None


def test_it_works_beside_a_running_door(aim, model, config, tmp_path):
    with SteppedDoor(model, config) as door:
        door.show(empty(wall(STONE)))
    with running_door(model, config) as door:
        door.wait_for("fault", "aim --adopt")
        assert "--adopt" in aim(None)["scene"]["fix"]
        clip = write_clip(tmp_path / "clip.avi", frames_of((45,)))
        assert "running" in refusal(
            "aim", "--adopt", "--source", clip, "--frame", tmp_path / "a.jpg"
        )
        assert "adopted" in aim(None, "--adopt")["scene"]["detail"]
        door.wait_for("recovered", "scene")
        door.doorstep.person, door.doorstep.turns = 12, True
        door.wait_for("granted")
        assert aim(None)["aim"]["status"] == "ok"
    assert "adopted" in run("log", "--event", "reloaded").stdout
    assert {path.name for path in DoorState(config).folder.iterdir()}.isdisjoint(
        {"question", "answer"}
    )


def test_a_close_face_that_does_not_count_is_not_adopted_either(config, tmp_path):
    config.write_text("[recognition]\nnear = 0.45")
    clip = write_clip(tmp_path / "clip.avi", frames_of((45, 12)))
    assert "adopt" in refusal("aim", "--adopt", "--source", clip, "--frame", tmp_path / "a.jpg")


def test_it_waits_for_a_videos_visitor_and_blames_near(aim, config):
    config.write_text("[recognition]\nnear = 0.45")
    assert "near" in aim(frames_of((60,), (10, 12)))["aim"]["fix"]


def test_a_view_that_was_adopted_in_another_light_serves_by_day(aim, model, config):
    with SteppedDoor(model, config) as door:
        door.show(empty(wall(STONE)))
    aim((cv2.cvtColor(x[..., 1], cv2.COLOR_GRAY2BGR) for x in frames_of((45,))), "--adopt")
    with SteppedDoor(model, config) as door:
        assert door.visit(12, turns=True) == "granted"


@pytest.mark.parametrize(
    "typed", ["zone = [30, 0, 70, 100]", "zone = '0,0,1,1'", "zone = [0.7, 0, 0.3, 1]", "near = 18"]
)
def test_a_setting_in_the_wrong_unit_shows_the_right_one(config, typed):
    config.write_text(f"[recognition]\n{typed}")
    assert "share" in refusal("aim")
