"""The commands and Python calls that the released docs show, as they show them.

Those that need a server are in tests/device: deploy, the installer, and the MQTT topics.
"""

import csv
import shlex
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import facevote
import facevote_trainer
from doors import NO_TURN, frames_of
from facevote_trainer import Recipe, evaluate, train
from facevote_trainer.doorstep import scene, write_clip
from facevote_trainer.photos.orl import read_orl, write_orl
from support import parsed, portrait, run


@pytest.fixture(autouse=True)
def workstation(tmp_path, monkeypatch, photos, released_classic):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(photos, "photos")
    shutil.copy(released_classic, "door.onnx")
    write_orl(Path("other-photos"), (5, 12), (6, 7))
    write_orl(Path("visitors"), (27, 30), (6,))
    cv2.imwrite("new.jpg", portrait(12))
    write_clip(Path("clip.avi"), frames_of((8, 12)))
    Path("claims.csv").write_text("image,person\nnew.jpg,s12\nnew.jpg,s05\n")
    Path("door.toml").write_text('[log]\npath = "door.sqlite"\nsnapshots = true\n')


def typed(line, status=0):
    return run(*shlex.split(line)[1:], status=status).stdout


def test_training_commands():
    classic = "facevote train photos -o new.onnx --profile classic"
    typed(f"{classic} --strangers visitors --fpir 0.001 --report report.html")
    typed(
        f"{classic} --weights equal --vote hard --method eigenfaces --grid 6 --shift 1 --no-cache"
    )
    assert "eigenfaces on 6 x 6 regions, equal weights" in typed("facevote inspect new.onnx")
    line = "facevote evaluate door.onnx other-photos --strangers visitors --report report.html"
    (rates,) = parsed(typed(f"{line} --json"))
    assert {"rank1", "fnir", "fpir", "fnmr", "fmr", "eer"} <= set(rates)
    assert (rates["rank1"]["value"], rates["fpir"]["value"]) == (1, 0)
    assert "<html" in Path("report.html").read_text()


def test_deep_is_the_default(networks, monkeypatch):
    typed(f"facevote train photos -o deep.onnx --models {networks}")
    monkeypatch.setenv("FACEVOTE_MODELS", str(networks))
    facevote_trainer.train("photos").save("door.onnx")
    for model in ("deep.onnx", "door.onnx"):
        assert "deep profile" in typed(f"facevote inspect {model}")
        (face,) = facevote.Recognizer.load(model).identify("new.jpg")
        assert face.person == "s12" and face.score > 0.5


def test_batch_commands():
    line = "facevote identify door.onnx new.jpg visitors/ clip.avi --top 3 --explain why --jobs 1"
    picture, stranger, _, frame, *_ = parsed(typed(f"{line} --json"))
    (face,) = picture["faces"]
    assert {"source", "error", "faces"} <= set(picture) and {"frame", "time"} <= set(frame)
    assert {"box", "eyes", "person", "nearest", "score", "reason", "candidates"} <= set(face)
    assert {"person", "score", "votes", "photo"} <= set(face["candidates"][2])
    assert (face["person"], face["reason"]) == ("s12", "match") and list(Path("why").iterdir())
    assert [(each["person"], each["reason"]) for each in stranger["faces"]] == [
        (None, "below threshold")
    ]
    typed("facevote verify door.onnx claims.csv -o results.csv")
    header, *rows = csv.reader(Path("results.csv").read_text().splitlines())
    assert header == ["image", "person", "decision", "score", "reason", "error", "line"]
    assert [row[2] for row in rows] == ["accept", "reject"]
    typed("facevote identify door.onnx gone.jpg", status=1)
    typed("facevote identify gone.onnx new.jpg", status=2)


def test_door_commands():
    # The upgrade step in docs/upgrading.md, for a door at which nobody turns.
    Path("door.toml").write_text(Path("door.toml").read_text() + NO_TURN)
    line = "facevote door door.onnx --source clip.avi --config door.toml --at 2089-03-01T08:00"
    (grant,) = [each for each in parsed(typed(f"{line} --json")) if each["event"] == "granted"]
    assert {"time", "event", "person", "reason", "score", "model", "replay", "frame"} <= set(grant)
    log = "facevote log --config door.toml"
    filters = "--person s12 --event granted --since 2089-03-01 --until 2089-04-01 --last 20"
    assert parsed(typed(f"{log} {filters} --json")) == [grant]
    assert "granted s12" in typed("facevote log door.sqlite")
    typed(f"{log} -o march.csv --snapshots faces")
    assert Path("march.csv").read_text().startswith('"time","event","person","reason","score"')
    assert len(list(Path("faces").iterdir())) == 1
    typed(f"{log} --erase-snapshots")
    typed(f'{log} --erase "s12"')
    assert "s12" not in typed(log)
    assert "no lock" in typed("facevote relock --config door.toml")


def test_set_up_commands():
    random = np.random.default_rng(0)
    poses = (scene([(read_orl(12, 1 + n // 8), 110)], random) for n in range(40))
    write_clip(Path("poses.avi"), poses)
    typed('facevote enrol "Ada" --into photos --source poses.avi')
    assert len(list(Path("photos/Ada").iterdir())) >= 3
    assert "10.0 fps" in typed("facevote doctor door.onnx --source poses.avi")
    assert Path("aim.jpg").exists()


def test_training_in_python():
    model = train("photos", "classic", strangers="visitors", fpir=0.01, recipe=Recipe(grid=12))
    assert (model.left_out, model.findings) == ([], [])
    model.save("door.onnx")
    assert evaluate("door.onnx", "other-photos").rates["fnir"].value <= 0.25


def test_recognising_in_python():
    recognizer = facevote.Recognizer.load("door.onnx", threads=2)
    forms = "new.jpg", Path("new.jpg").read_bytes(), Image.open("new.jpg"), cv2.imread("new.jpg")
    assert [recognizer.identify(form, top=3)[0].person for form in forms] == ["s12"] * 4
    facevote.explain(recognizer, recognizer.identify("new.jpg")[0]).save("why.png")
    assert facevote.summarise(recognizer)["evidence"]
    assert recognizer.verify("new.jpg", "s12").accepted
    results = list(facevote.identify_all(recognizer, ["visitors", "clip.avi"]))
    assert [(each.source, each.error, len(each.faces)) for each in results[2:]] == [
        ("clip.avi", None, 1)
    ] * 8
    verdicts = facevote.verify_all(recognizer, facevote.read_claims("claims.csv"))
    assert [(claim.line, verdict.accepted, verdict.reason) for claim, verdict in verdicts] == [
        (2, True, "match"),
        (3, False, "matches another person"),
    ]
    with pytest.raises(facevote.FacevoteError):
        recognizer.identify(b"no picture")
