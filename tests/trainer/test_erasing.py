import shutil
import sys

import pytest

from doors import WIRING, SteppedDoor, renamed, running_door, sshd
from facevote import Recognizer
from facevote_trainer.photos.orl import write_orl
from facevote_trainer.photos.shots import fingerprint
from support import lines, refusal, run

NAME = "Bob O'Neil; $(true)"


@pytest.fixture
def trained(photos, tmp_path):
    folder, model = shutil.copytree(photos, tmp_path / "photos"), tmp_path / "door.onnx"
    (folder / "s12").rename(folder / NAME)
    run("train", folder, "-o", model, "--profile", "classic", "--grid", 6, "--fpir", 0.01)
    return folder, model, ("--photos", folder, "--model", model)


def traces(*folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if b"O'Neil" in path.read_bytes()]


@pytest.mark.needs("sshd", "ssh")
def test_one_command_erases_someone_everywhere(trained, tmp_path, home, pins):
    folder, model, options = trained
    prints = {fingerprint(path) for path in (folder / NAME).iterdir()}
    (device := tmp_path / "device").mkdir()
    (config := device / "door.toml").write_text(WIRING + f'snapshots = true\n[people."{NAME}"]')
    target = shutil.copy(model, device / "model.onnx")
    receiver = f"{sys.executable} -m facevote receive --model {target} --config {config}"
    with sshd(tmp_path) as ssh, running_door(target, config) as door:
        door.doorstep.person = 12
        door.wait_for("locked")
        door.doorstep.person = None
        erase = "erase", NAME.lower(), *options, "--ssh", ssh, "--receiver", receiver
        assert "dead: FAILED" in run(*erase, "dead", stdin="y\n", status=1).stdout
        said = run(*erase, "door").stdout  # it was away the first time
        door.doorstep.person = 5
        door.wait_for("granted", count=2)
    assert "door: gone from the model, the rollback copy, the audit log (" in said
    assert f"Still there: their name in {config}" in said and not door.events("fault")
    assert (
        traces(device, home, folder) == ["door.toml"] and target.read_bytes() == model.read_bytes()
    )
    assert not prints & {path.name.partition(".")[0] for path in home.rglob("*")}
    (facts,) = lines("inspect", model)
    assert (facts["people"], facts["grid"]) == (["s05", "s06", "s13"], 6)
    assert facts["calibration"]["fpir"] == 0.01


def test_a_door_on_this_machine_refuses_them_even_with_an_old_model(
    trained, config, pins, tmp_path
):
    folder, model, options = trained
    old = model.read_bytes()
    for each in (renamed(model, tmp_path / "former", **{NAME: "Robert O'Neil"}), model):
        with SteppedDoor(each, config) as door:
            door.visit(12)
    (tmp_path / "former").unlink()
    said = run("erase", NAME, *options, "--config", config, "--yes").stdout
    assert f"{folder / NAME}: deleted, with its 5 files" in said and "(2 events)" in said
    assert traces(tmp_path) == []
    model.write_bytes(old)
    with SteppedDoor(model, config) as door:
        assert door.visit(12) == "revoked"


def test_nothing_is_deleted_unless_all_can_go_through(trained, tmp_path):
    folder, model, options = trained
    assert 'did you mean "s05"' in refusal("erase", "s055", *options, "--yes")
    run("erase", "s05", *options, stdin="n\n", status=1)
    write_orl(folder, [27], [1])
    assert '"s27": train first' in refusal("erase", "s05", *options, "--yes")
    strangers = write_orl(tmp_path / "strangers", [30], [1])
    run("train", folder, "-o", model, "--profile", "classic", "--strangers", strangers)
    shutil.rmtree(folder / ".strangers")
    assert "--strangers" in refusal("erase", "s05", *options, "--yes")
    assert (folder / "s05").exists() and Recognizer.load(model).enrolled("s05")


def test_the_last_person_takes_the_model_with_them(tmp_path, home):
    folder, model = write_orl(tmp_path / "photos", [12], [1, 2]), tmp_path / "door.onnx"
    run("train", folder, "-o", model, "--profile", "classic")
    run("erase", "s12", "--photos", folder, "--model", model, "--yes")
    assert not [path for path in [*tmp_path.rglob("*"), *home.glob("cache/**/*")] if path.is_file()]
