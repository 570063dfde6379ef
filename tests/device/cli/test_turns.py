"""What check, doctor, aim and sign say of the turn, and of the camera that must follow it."""

import re
import subprocess
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import chain
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest

from consoles import Camera, frames
from doors import NO_TURN, TURN, SteppedDoor, frames_of, running_door
from facevote.media.videos import Frame
from facevote_access.signs import TURN_INSTRUCTION
from facevote_device.app import live_view, view_requests
from facevote_device.diagnostics import aiming
from facevote_device.hardware.cameras import sources
from facevote_device.state.folder import DoorState
from facevote_device.vision.view import describe
from facevote_models.errors import FacevoteError
from facevote_trainer.doorstep import cut_out, scene, wall, write_clip
from facevote_trainer.photos.orl import read_orl
from support import lines, parsed, run, wait_until

pytestmark = pytest.mark.slow

LOCK = '[lock]\npin = 17\nunlocks_on = "high"\n'


@pytest.fixture
def config(home):
    return home / "door.toml"


@pytest.fixture
def examine(tmp_path):
    def examine(*command, frames):
        clip = write_clip(tmp_path / "clip.avi", frames)
        checks = lines(*command, "--source", clip, "--frame", tmp_path / "aim.jpg")
        return {each["name"]: each for each in checks}

    return examine


@pytest.fixture
def turning(monkeypatch):
    """Sets the share of a turn that a face shows, by the seconds since it was first described."""

    def turning(share):
        times = []

        def described(monitor):
            view = describe(monitor)
            for face in view.faces if view else ():
                times.append(monitor.prepared.time)
                face.turn = share(times[-1] - times[0])
            return view

        for module in (aiming, live_view):
            monkeypatch.setattr(module, "describe", described)

    return turning


def test_check_tells_owners_that_people_must_turn(config):
    config.write_text(LOCK)
    said = run("check").stdout
    assert TURN_INSTRUCTION in said and "PIN or a card" in said and "Warning" not in said
    config.write_text(LOCK + "[modes]\ninfrared_face = true")
    assert "No real attack under infrared has been tested" in run("check").stdout


@pytest.mark.parametrize("setting", ["require_turn", "require_spoof_check"])
def test_check_and_doctor_say_that_a_cut_out_opens_the_door(config, model, examine, setting):
    settings = f"[recognition]\n{setting} = false\n[modes]\ninfrared_face = true\n"
    config.write_text(LOCK + settings + "[camera]\nfps = 5")
    said = run("check").stdout
    assert f"{setting} is false, so a cut-out print opens this door" in said
    assert "infrared_face has no effect" in said
    assert TURN_INSTRUCTION not in said and "fps" not in said
    config.write_text(settings)
    checks = examine("doctor", model, frames=frames_of((35, 12)))
    assert "cut-out print" in checks["turn"]["detail"] and checks["turn"]["status"] == "warn"
    assert "no effect" in checks["infrared"]["detail"]


def test_check_warns_of_a_camera_that_is_set_too_slow(config):
    config.write_text('[camera]\nsource = "picamera"\nfps = 8')
    assert "Warning: camera.fps asks for 8 fps" in run("check").stdout


@pytest.mark.needs("ffmpeg")
def test_check_and_doctor_warn_of_a_slow_file(config, model, tmp_path):
    clip, slow = write_clip(tmp_path / "clip.avi", frames_of((25, 12))), tmp_path / "slow.avi"
    subprocess.run(["ffmpeg", "-v", "error", "-r", "6", "-i", clip, slow], check=True)
    config.write_text(f'[camera]\nsource = "{clip}"')
    assert "gives 10.0 frames a second, which is enough" in run("check").stdout
    config.write_text(f'[camera]\nsource = "{slow}"')
    assert "Warning: the camera gives 6 fps" in run("check").stdout
    checks = lines("doctor", model, "--frame", tmp_path / "aim.jpg")
    (camera,) = (each for each in checks if each["name"] == "camera")
    assert camera["status"] == "warn" and "misses a turn" in camera["detail"]


@pytest.mark.parametrize(("fps", "is_slow"), [(10, False), (9, True)])
def test_check_aim_and_the_door_agree_on_a_camera_that_jitters(
    config, model, monkeypatch, tmp_path, fps, is_slow
):
    """Each frame comes up to 90 ms late."""
    times = np.arange(25 * fps) / fps + np.random.default_rng(0).uniform(0, 0.09, 25 * fps)
    pictures = list(frames_of((fps,))) * 25
    clip = write_clip(tmp_path / "clip.avi", pictures[:1])
    monkeypatch.setattr(sources, "read_frames", lambda _: (Frame(*x) for x in zip(pictures, times)))
    config.write_text(f'[camera]\nsource = "{clip}"')
    assert ("Warning: the camera gives" in run("check").stdout) == is_slow
    assert ("misses a turn" in run("aim", "--frame", tmp_path / "aim.jpg").stdout) == is_slow
    assert ("camera-slow" in [each["code"] for each in lines("door", model)]) == is_slow


@pytest.mark.parametrize(
    ("fps", "count", "settings", "warns"),
    [(6, 12, "", True), (10, 12, "", False), (6, 12, NO_TURN, False), (6, 1, "", False)],
    ids=["slow", "fast enough", "no turn required", "one frame"],
)
def test_a_short_replay_warns_if_it_is_too_slow_for_a_turn(
    config, model, monkeypatch, tmp_path, fps, count, settings, warns
):
    monkeypatch.setattr("facevote_trainer.doorstep.FPS", fps)
    clip = write_clip(tmp_path / "clip.avi", frames_of((count,)))
    config.write_text(f"version = 1\n{settings}")
    done = run("door", model, "--source", clip, "--json")
    assert done.stderr.count("Warning") == warns
    assert ("6.0 frames a second, and a turn of the head needs 10" in done.stderr) == warns
    assert [each["event"] for each in parsed(done.stdout)] == ["started", "stopped"]


def test_check_counts_a_streams_frames_and_says_when_it_cannot(config):
    with closing(Camera()) as camera:
        camera.fps = 5
        config.write_text(f'[camera]\nsource = "{camera.url}"')
        assert re.search(r"Warning: the camera gives [45]\S* fps", run("check").stdout)
    assert "could not be counted" in run("check").stdout


@pytest.fixture
def wrong_password(config):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://door:hunter2@127.0.0.1:{server.server_port}/video"
        config.write_text(f'[camera]\nsource = "{url}"')
        yield url
        server.shutdown()


def test_check_and_aim_name_a_wrong_password_and_ask_for_no_turn(wrong_password, tmp_path):
    checked = run("check").stdout
    aimed = run("aim", "--frame", tmp_path / "aim.jpg", status=2).stderr
    assert re.search("could not be counted: .*password", checked)
    assert "password" in aimed and TURN_INSTRUCTION not in aimed
    assert "hunter2" not in checked + aimed and "127.0.0.1" not in checked + aimed


def test_a_running_door_says_why_it_has_no_picture(config, model, wrong_password, tmp_path):
    with running_door(model, config, source=False):
        aim = "aim", "--frame", tmp_path / "aim.jpg"
        cause = re.compile("the running door has no picture: camera lost: .*password")
        wait_until(lambda: cause.search(run(*aim, status=2).stderr))
        said = lines("doctor", model, "--frame", tmp_path / "aim.jpg", status=1)
    checks = {each["name"]: each for each in said}
    assert cause.match(checks["camera"]["detail"]) and "hunter2" not in str(checks)


def test_an_older_doors_answer_of_nil_is_understood(config, monkeypatch):
    monkeypatch.setattr(DoorState, "last_good", lambda _: True)
    monkeypatch.setattr(DoorState, "write", lambda *_: None)
    monkeypatch.setattr(DoorState, "read", lambda *_: msgspec.msgpack.encode(None))
    with pytest.raises(FacevoteError, match=r"no picture: see facevote log .* --config .*door"):
        view_requests.ask(DoorState(config), adopt=False)


def test_a_question_that_the_door_takes_at_once_is_no_error(config, monkeypatch):
    monkeypatch.setattr("os.geteuid", lambda: 0)
    monkeypatch.setattr("facevote_device.state.folder.write_private", lambda *_: None)
    (state := DoorState(config)).folder.mkdir(exist_ok=True)
    state.write(view_requests.QUESTION, b"look")


def test_aim_only_offers_a_turn_that_the_door_does_not_need(config, turning, tmp_path):
    config.write_text("[recognition]\nrequire_turn = false")
    turning(lambda _: 0.25)
    clip = write_clip(tmp_path / "clip.avi", frames_of((30,), (20, 12)))
    done = run("aim", "--source", clip, "--frame", tmp_path / "aim.jpg")
    assert "ok   turn     this door asks for none; the face showed 25%" in done.stdout
    assert "if you like" in done.stderr
    for words in (TURN_INSTRUCTION, "what is needed"):
        assert words not in done.stdout + done.stderr


def test_check_takes_a_held_cameras_rate_from_the_running_door(config, model):
    with running_door(model, config):
        wait_until(lambda: "he camera gives" in run("check").stdout)


@pytest.mark.parametrize(("best", "words"), [(0.7, "70% of what is needed"), (1.2, "enough")])
def test_aim_judges_a_file_on_its_best_turn(examine, turning, best, words):
    turning(lambda seconds: best if 9 < seconds < 9.6 else 0.1)
    checks = examine("aim", frames=frames_of((105, 12), (15,)))
    assert words in checks["turn"]["detail"] and checks["aim"]["status"] == "ok"
    assert checks["rate"]["detail"] == "10.0 frames a second"


@pytest.mark.parametrize("profile", ["deep", None])
def test_aim_tells_a_clip_with_a_turn_from_one_without(examine, config, request, profile):
    if profile:
        with SteppedDoor(request.getfixturevalue("deep_model"), config):
            pass  # aim uses the finder of the model that the door last ran
    checks = examine("aim", frames=frames_of((30,), (TURN, 12), (20,), turns=True))
    assert (checks["turn"]["status"], checks["turn"]["detail"]) == ("ok", "that was enough")
    assert {each["status"] for each in checks.values()} == {"ok"}
    for visit in (frames_of((TURN, 12)), cut_out(read_orl(12, 6), np.random.default_rng(0))):
        checks = examine("aim", frames=chain(frames_of((30,)), visit))
        assert re.fullmatch(r"\d\d?% of what is needed", checks["turn"]["detail"])
        assert (checks["turn"]["status"], checks["turn"]["fix"]) == ("warn", TURN_INSTRUCTION)


@pytest.mark.parametrize(("person", "outcome"), [(12, "granted"), (27, "denied")])
def test_aim_measures_a_turn_at_a_door_that_has_decided(config, model, tmp_path, person, outcome):
    with running_door(model, config) as door:
        door.wait_for_scene(config)
        door.doorstep.person, door.doorstep.turns = person, True
        door.wait_for(outcome)
        wait_until(lambda: "he camera gives" in run("check").stdout)
        checks = {each["name"]: each for each in lines("aim", "--frame", tmp_path / "aim.jpg")}
    assert [checks[name]["status"] for name in ("aim", "turn", "rate")] == ["ok"] * 3
    assert len(door.events("granted", "denied")) == 1


def test_aim_waits_for_a_turn_beside_a_running_door(config, model, turning, tmp_path):
    turning(lambda seconds: seconds / 4)
    with running_door(model, config) as door:
        door.wait_for_scene(config)
        door.doorstep.person = 12
        done = run("aim", "--frame", tmp_path / "aim.jpg", "--json")
    assert done.stderr.startswith(TURN_INSTRUCTION) and "% of what is needed" in done.stderr
    assert {each["name"]: each["status"] for each in parsed(done.stdout)}["turn"] == "ok"


def test_aim_waits_for_a_turn_at_a_camera_of_its_own(turning, tmp_path):
    turning(lambda seconds: seconds / 5)
    with closing(Camera()) as camera:
        camera.showing = frames(12)
        checks = lines("aim", "--source", camera.url, "--frame", tmp_path / "aim.jpg")
    assert {each["name"]: each["status"] for each in checks}["turn"] == "ok"


def test_aim_allows_a_plain_wall_and_infrared_only_with_a_turn(config, examine):
    def grey_wall():
        random, behind = np.random.default_rng(0), np.full_like(wall(), 150)
        # Only a face with no colour tells infrared from a grey wall by day.
        faces = [[]] * 35 + [[(read_orl(12, 6), 110)]] * 10
        return (scene(each, random, behind)[..., [1, 1, 1]] for each in faces)

    config.write_text(LOCK)
    checks = examine("aim", frames=grey_wall())
    assert "only if it walks in" in checks["scene"]["detail"]
    assert "infrared_face" in checks["light"]["fix"]
    config.write_text("[modes]\ninfrared_face = true")
    assert examine("aim", frames=grey_wall())["light"]["status"] == "ok"
    config.write_text("[recognition]\nrequire_turn = false\n[modes]\ninfrared_face = true")
    checks = examine("aim", frames=grey_wall())
    assert "no face opens the door" in checks["scene"]["detail"]
    assert checks["light"]["status"] == "warn" and "infrared_face" not in checks["light"]["fix"]


def test_the_sign_gives_the_doors_own_instruction(tmp_path):
    run("sign", "-o", path := tmp_path / "sign.svg")
    written = (each.text for each in ElementTree.parse(path).findall(".//{*}text"))
    assert TURN_INSTRUCTION in " ".join(written)
    assert ".svg" in run("sign", "-o", tmp_path / "sign.pdf", status=2).stderr
