import resource
import shutil
import signal
import subprocess

import cv2
import numpy as np
import pytest

from facevote import Recognizer
from facevote_trainer import train
from facevote_trainer.doorstep import scene, write_clip
from facevote_trainer.photos import cache
from facevote_trainer.photos.orl import read_orl, write_orl
from support import FACEVOTE, group, is_private, lines, portrait, process, refusal, run, wait_until


@pytest.fixture
def folder(photos, tmp_path):
    return shutil.copytree(photos, tmp_path / "photos")


@pytest.fixture(params=["classic", "deep"])
def options(request):
    models = ["--models", request.getfixturevalue("networks")] if request.param == "deep" else []
    return ["--profile", request.param, *models]


def trained(folder, *options):
    """What the command reports, and its model."""
    path = folder.with_name("model.onnx")
    (report,) = lines("train", folder, "-o", path, *(options or ["--profile", "classic"]))
    return report, Recognizer.load(path)


def save(path, pixels):
    path.parent.mkdir(exist_ok=True)
    cv2.imwrite(str(path), pixels)


def who(recognizer, person, photo=6):
    return recognizer.identify(portrait(person, photo))[0].person


def test_each_photo_left_out_is_listed_with_its_reason(folder, options):
    own = folder / "s12"
    save(own / "blank.png", portrait(12) * 0)
    save(own / "small.png", np.pad(cv2.resize(read_orl(12, 7), None, fx=0.4, fy=0.4), 40, "edge"))
    save(own / "soft.png", cv2.GaussianBlur(portrait(12, 8), (0, 0), 7))
    save(own / "copy.jpg", read_orl(12, 2))
    save(own / "others.png", group((27, 1), (30, 1)))
    (own / "cut.jpg").write_bytes((own / "copy.jpg").read_bytes()[:900])
    save(folder / "loose.png", portrait(12))
    (own / "Thumbs.db").write_text("clutter")
    report, _ = trained(folder, *options)
    reasons = {each["photo"]: each["reason"].partition(":")[0] for each in report["left_out"]}
    assert reasons == {
        "loose.png": "not in a person's folder",
        "s12/blank.png": "no face",
        "s12/small.png": "too small",
        "s12/soft.png": "blurred",
        "s12/copy.jpg": "a duplicate of s12/2.png",
        "s12/others.png": "2 faces, and none stands out as this person",
        "s12/cut.jpg": "unreadable",
    }
    assert report["photos"] == 20


@pytest.mark.parametrize("alone", [True, False])
def test_in_a_group_photo_the_face_that_agrees_is_taken(folder, options, alone):
    if not alone:
        shutil.rmtree(folder / "s12")
    for n, companion in enumerate((27, 30, 38)):
        faces = [(companion, 1), (12, 7 + n)]
        save(folder / f"s12/group{n}.png", group(*faces[:: 1 if n else -1]))
    report, recognizer = trained(folder, *options)
    assert report["left_out"] == []
    assert (who(recognizer, 12, 7), who(recognizer, 27, 1), who(recognizer, 30, 1)) == (
        "s12",
        None,
        None,
    )


def test_of_two_people_who_are_in_every_picture_neither_is_enrolled(folder, options):
    for n in range(1, 5):
        save(folder / f"Ada/{n}.png", group((27, n), (21, n)))
    assert "Ada" not in trained(folder, *options)[1].people


def test_a_clip_gives_sharp_varied_frames(tmp_path):
    random = np.random.default_rng(0)
    frames = [scene([(read_orl(12, 1 + n // 4), 110)], random) for n in range(20)]
    frames[::4] = [cv2.GaussianBlur(frame, (0, 0), 2.5) for frame in frames[::4]]
    (tmp_path / "photos/Ada").mkdir(parents=True)
    write_clip(tmp_path / "photos/Ada/clip.avi", frames)
    _, recognizer = trained(tmp_path / "photos")
    chosen = [
        round(float(name.split()[-2]) * 10) for name in recognizer.metadata.identities[0].photos
    ]
    assert {n // 4 for n in chosen} == set(range(5)) and all(n % 4 for n in chosen)


@pytest.mark.parametrize(
    "counts", [{12: 1}, {12: 4}, {12: 1, 5: 1, 6: 1}, {12: 5, 5: 1, 6: 2}], ids=str
)
def test_few_people_and_photos_train_and_keep_strangers_out(tmp_path, options, counts):
    for person, count in counts.items():
        write_orl(tmp_path / "photos", [person], range(1, count + 1))
    _, recognizer = trained(tmp_path / "photos", *options)
    assert who(recognizer, 12, 1) == "s12"
    assert {who(recognizer, stranger) for stranger in range(21, 31)} == {None}


@pytest.mark.parametrize("degrees", [30, 90, 180])
def test_turned_photos_enrol_their_person_and_let_in_no_turned_stranger(folder, networks, degrees):
    """No orientation tag says so. Misaligned alike, any two turned faces would match."""

    def turned(person, photo):
        pixels = np.pad(portrait(person, photo), 60, "edge")
        return cv2.warpAffine(pixels, cv2.getRotationMatrix2D((210, 200), degrees, 1), (460, 440))

    for photo in range(1, 11):
        save(folder / f"Ada/{photo}.png", turned(21, photo))
    _, recognizer = trained(folder, "--models", networks)
    strangers = [face.person for n in range(22, 41) for face in recognizer.identify(turned(n, 1))]
    assert who(recognizer, 21) == "Ada" and not any(strangers)


def test_names_in_any_script(folder):
    for old, new in {
        "s05": "unknown",
        "s06": "Zoe\u0308 O'Neil",
        "s12": "李 明",
        "s13": "None",
    }.items():
        (folder / old).rename(folder / new)
    _, recognizer = trained(folder)
    assert (who(recognizer, 5), who(recognizer, 6), who(recognizer, 12)) == (
        "unknown",
        "Zoë O'Neil",
        "李 明",
    )
    assert recognizer.verify(portrait(6), "ZOE\u0308 o'neil").accepted


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda folder: [x.unlink() for x in folder.glob("*/*")], "s05 (the folder is empty)"),
        (lambda folder: (folder / "S05").mkdir(), "spell one name"),
        (
            lambda folder: [shutil.rmtree(each) for each in folder.iterdir()],
            "a folder for each person",
        ),
        (lambda folder: shutil.rmtree(folder), "does not exist"),
        (
            lambda folder: [(folder / f"s05/x{n}").touch() for n in range(1000)],
            "limit of 1,000 photos",
        ),
        (
            lambda folder: [(folder / f"{n}").mkdir() for n in range(20_000)],
            "limit of 20,000 people",
        ),
    ],
)
def test_a_bad_folder_is_an_error_and_writes_nothing(folder, tmp_path, spoil, words):
    spoil(folder)
    assert words in refusal("train", folder, "-o", tmp_path / "m.onnx", "--profile", "classic")
    assert not (tmp_path / "m.onnx").exists()


def test_someone_with_no_usable_photo_is_left_out_and_the_others_train(folder, options):
    (folder / "Ada").mkdir()
    random = np.random.default_rng(0)
    for photo in range(1, 5):
        soft = cv2.GaussianBlur(portrait(27, photo), (0, 0), 6)
        save(
            folder / f"Cy/{photo}.png",
            (soft + random.normal(0, 4, soft.shape)).clip(0, 255).astype("u1"),
        )
    report, recognizer = trained(folder, *options)
    assert recognizer.people == ["s05", "s06", "s12", "s13"]
    assert [x["message"].partition(" (")[0] for x in report["findings"]] == [
        f"{name} is not enrolled: no usable photo of {name}" for name in ("Ada", "Cy")
    ]
    run("erase", "s05", "--photos", folder, "--model", recognizer.path, "--yes", *options[2:])


@pytest.mark.parametrize(("others", "is_enrolled"), [(1, True), (2, True), (4, False), (5, False)])
def test_two_people_never_share_a_name(folder, networks, others, is_enrolled):
    for photo in range(1, 1 + others):
        save(folder / f"s12/other{photo}.png", read_orl(21, photo))
    report, recognizer = trained(folder, "--models", networks)
    assert (who(recognizer, 12), who(recognizer, 21, 1)) == ("s12" if is_enrolled else None, None)
    if not is_enrolled:
        (message,) = (each["message"] for each in report["findings"])
        assert "[s12/1.png, s12/2.png" in message and "[s12/other1.png" in message


def test_bad_options_are_refused(folder, tmp_path):
    command = "train", folder, "-o", tmp_path / "m.onnx"
    assert "fpir must be" in refusal(*command, "--fpir", "0.5")
    assert "--profile classic" in refusal(*command, "--grid", "4")
    assert "strangers are enrolled" in refusal(
        *command, "--profile", "classic", "--strangers", folder / "s05"
    )
    assert "does not exist" in refusal("train", folder, "-o", tmp_path / "no/m.onnx")


def test_a_misfiled_photo_is_named_and_left_out(folder, options):
    save(folder / "s05/wrong.png", read_orl(12, 7))
    report, recognizer = trained(folder, *options)
    assert [(each["kind"], each["message"]) for each in report["findings"]] == [
        ("misfiled", "s05/wrong.png seems filed under the wrong person: it looks like s12.")
    ]
    assert who(recognizer, 12, 7) == "s12"


def test_one_person_under_two_names_is_named(folder, options):
    write_orl(folder / "twin", [12], range(6, 11))
    report, _ = trained(folder, *options)
    assert [
        each["message"][:36] for each in report["findings"] if each["kind"] == "same person"
    ] == ["s12 and twin seem to be one person. "]


def test_a_near_tie_is_a_refusal(folder, options):
    shutil.copytree(folder / "s12", folder / "twin")
    face = trained(folder, *options)[1].identify(portrait(12))[0]
    assert (face.person, face.reason) == (None, "near tie")


def test_the_threshold_rises_with_less_risk_and_more_people(tmp_path, photos, networks):
    def threshold(folder, **options):
        return train(folder, models=networks, **options).metadata.calibration.threshold

    one = write_orl(tmp_path / "one", [5], [1])
    assert threshold(one) > 0.54  # the closest real look-alikes
    assert (
        threshold(one, fpir=0.01)
        < threshold(one)
        < threshold(photos)
        < threshold(photos, fpir=1e-5)
    )


@pytest.mark.parametrize("others", [0, 12])
def test_an_admitted_stranger_is_kept_out_and_nobody_else(folder, tmp_path, options, others):
    """The stranger is half s12 and half someone else: a look-alike."""

    def double(photo):
        return np.pad(np.vstack([read_orl(12, photo)[:72], read_orl(27, 6)[72:]]), 30, "edge")

    _, before = trained(folder, *options, "--fpir", "0.1")
    assert before.identify(double(6))[0].person == "s12"
    save(tmp_path / "strangers/him.png", double(6))
    write_orl(tmp_path / "strangers", range(28, 28 + others), [1, 2])
    report, after = trained(
        folder, *options, "--fpir", "0.1", "--strangers", tmp_path / "strangers"
    )
    assert after.identify(double(6))[0].reason == "known stranger"
    assert [who(after, person, 3) for person in (5, 6, 12)] == ["s05", "s06", "s12"]
    assert (
        after.people == before.people
        and report["threshold"] < before.metadata.calibration.threshold + 0.03
    )
    assert after.metadata.calibration.trials[-1].people == 1 + others

    trained(folder, *options, "--strangers", tmp_path / "strangers")  # adds no second copy
    shutil.rmtree(tmp_path / "strangers")
    _, later = trained(folder, *options, "--fpir", "0.1")
    assert later.identify(double(6))[0].reason == "known stranger"
    assert f"Strangers remembered: {1 + others}, since 20" in run("inspect", later.path).stdout
    assert all(map(is_private, (folder / ".strangers").rglob("*")))

    _, last = trained(folder, *options, "--fpir", "0.1", "--forget-strangers")
    assert last.metadata.strangers == 0 and b"him.png" not in last.path.read_bytes()
    assert not (folder / ".strangers").exists()


def test_retraining_looks_only_at_new_photos_and_forgets_whoever_left(folder, monkeypatch):
    trained(folder)
    looked, look = [], cache.look
    monkeypatch.setattr(
        cache, "look", lambda path, profile: looked.append(path) or look(path, profile)
    )
    gone = {cache.fingerprint(path) for path in (folder / "s05").iterdir()}
    assert gone < {entry.stem.partition(".")[0] for entry in cache.cache_root().glob("*/*")}
    shutil.rmtree(folder / "s05")
    write_orl(folder, [27], [1, 2])
    _, recognizer = trained(folder)
    entries = list(cache.cache_root().glob("*/*"))
    assert {path.parent.name for path in looked} == {"s27"}
    assert len(entries) == 17 + 1 and all(map(is_private, entries))
    assert not gone & {entry.name.partition(".")[0] for entry in entries}
    assert b"s05/" not in recognizer.path.read_bytes()

    for entry in entries:
        if entry.name != cache.OWNER:
            entry.write_bytes(entry.read_bytes()[:50])
    assert trained(folder)[1].metadata.weights == recognizer.metadata.weights
    trained(folder, "--profile", "classic", "--no-cache")
    assert [entry.name for entry in cache.cache_root().glob("*/*")] == [cache.OWNER]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_training_keeps_the_earlier_model(tmp_path, how):
    folder = write_orl(tmp_path / "photos", range(1, 31), range(1, 11))
    (output := tmp_path / "m.onnx").write_text("earlier")
    with process(
        *FACEVOTE, "train", folder, "-o", output, "--profile", "classic", stderr=subprocess.PIPE
    ) as child:
        wait_until(lambda: list(cache.cache_root().glob("*/*classic*")))
        child.send_signal(how)
        assert b"Traceback" not in child.communicate(timeout=20)[1]
    assert output.read_text() == "earlier"


def test_a_full_disk_keeps_the_earlier_model(photos, tmp_path):
    (output := tmp_path / "m.onnx").write_text("earlier")
    done = subprocess.run(
        [*FACEVOTE, "train", photos, "-o", output, "--profile", "classic"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and done.stderr.endswith(f"Error: {output}: File too large\n")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
