import signal
import ssl
import subprocess
import time
from unittest.mock import ANY

import pytest

from consoles import ADA, BEN, CARL, STRANGER, Console, photo, traces
from doors import TURN, frames_of
from facevote import Recognizer
from facevote_access.events import COLUMNS
from facevote_console.serving import Address
from facevote_device.sync.pairing import tidy_url
from facevote_models.errors import FacevoteError
from facevote_trainer.doorstep import write_clip
from support import is_private, lines, refusal, run, wait_until

pytestmark = pytest.mark.slow

NAME = "Ada Quillfeather"


def test_a_person_is_added_let_in_renamed_and_revoked(console, door, ada):
    assert [door.visit(ADA), door.visit(CARL)] == [NAME, "unknown"]
    console.add("Carl", CARL)
    assert not door.state["in_sync"]
    assert door.sync().visit(CARL) == "Carl"
    console.change(ada, name="Ada King")
    console.add(NAME, STRANGER, groups=[])
    assert [door.sync().visit(ADA), door.visit(STRANGER)] == ["Ada King", "unknown"]
    assert console.change(ada, revoked=True)["revoked"] is True
    assert door.sync().visit(ADA) == "revoked"

    theirs = wait_until(lambda: len(x := console.get("events", person=ada)) == 3 and x)
    assert [(x["event"], x["person"]) for x in theirs] == [
        (kind, "Ada King") for kind in ("denied", "granted", "granted")
    ]
    assert list(theirs[0])[: len(COLUMNS)] == list(COLUMNS)
    assert console.get("events", person=NAME) == []
    assert (
        "Ada King: by the console, never: revoked" in run("check", "--config", door.config).stdout
    )
    assert all(is_private(path) for path in (console.root, *console.root.rglob("*")))


def test_unlock_and_lock_down(console, door):
    console.call("POST", f"doors/{door.id}/unlock")
    assert "token" in wait_until(lambda: door.events("remote"))[0]["reason"]
    console.call("PATCH", f"doors/{door.id}", {"locked_down": True})
    assert door.sync().visit(ADA) == "locked-down"
    assert console.api.post(f"doors/{door.id}/unlock").status_code == 409
    console.call("PATCH", f"doors/{door.id}", {"locked_down": False})
    door.config.write_text(door.config.read_text().replace("unlock = true", "unlock = false"))
    wait_until(lambda: not door.state["status"]["allows_unlock"])
    assert console.api.post(f"doors/{door.id}/unlock").status_code == 409
    assert len(door.events("unlocked")) == 1


def test_an_unlock_that_is_held_up_on_its_way_opens_nothing(console, ada, tmp_path):
    with console.pair(tmp_path / "front") as door:
        door.sync()
        door.child.send_signal(signal.SIGSTOP)
        console.call("POST", f"doors/{door.id}/unlock")
        time.sleep(4)
        door.child.send_signal(signal.SIGCONT)
        assert door.sync().visit(STRANGER) == "unknown"
        assert door.events("remote", "unlocked") == []


def test_erasing_reaches_a_door_that_was_away(console, door, ada):
    console.call("PATCH", "settings", {"snapshots": True})
    assert door.sync().visit(ADA) == NAME
    console.change(ada, name="Ada Brightwater")
    (snapshot,) = wait_until(lambda: console.sql("SELECT jpeg FROM snapshots"))[0]
    door.sync()
    console.stop()
    assert door.visit(ADA) == "Ada Brightwater"  # it needs no console, and this visit waits
    door.stop()
    console.start()

    hers = (
        b"Quillfeather",
        b"quillfeather",
        b"Brightwater",
        b"brightwater",
        snapshot[700:760],
        photo(ADA)[99:160],
    )
    assert traces(console.root, *hers)
    assert traces(door.folder, *hers)
    console.call("DELETE", f"people/{ada}")
    assert traces(console.root, *hers) == []
    assert len(list((console.root / "faces").iterdir())) == 5  # Ben's
    assert "hold the data of, 1 erased person" in console.browser().page("/")

    assert door.start().sync().visit(BEN) == "Ben"
    wait_until(lambda: console.get("events", person="Ben"))
    assert traces(door.folder, *hers) == traces(console.root, *hers) == []
    # She comes last, since a stranger's snapshot of the same frames may equal her old one.
    assert door.visit(ADA) == "unknown"
    assert traces(door.folder, *hers[:4]) == traces(console.root, *hers[:4]) == []
    assert len(Recognizer.load(door.model).metadata.identities) == 1


def test_a_failed_training_keeps_the_model_and_holds_up_no_revocation(console, door, ada, ben):
    owner, before = console.browser(), door.model.read_bytes()
    (file,) = console.sql("SELECT file FROM photos WHERE person = ?", ben)[0]
    kept = (console.root / "photos" / file).rename(console.root.with_name("kept"))
    for cached in (console.root / "faces").glob(file.partition(".")[0] + "*"):
        cached.unlink()
    console.add("Carl", CARL)
    wait_until(lambda: "faces could not be updated" in owner.page("/"))
    console.change(ada, revoked=True)
    wait_until(lambda: door.state["has_rules"])
    assert [door.visit(ADA), door.visit(BEN), door.state["in_sync"]] == ["revoked", "Ben", False]
    assert door.model.read_bytes() == before
    kept.rename(console.root / "photos" / file)
    owner.do("/train")
    assert door.sync().visit(CARL) == "Carl"


def test_a_consoles_model_opens_nothing_without_the_consoles_rules(console, door, ada):
    console.change(ada, revoked=True)
    door.sync().stop()
    console.stop()
    assert door.start().visit(ADA) == "revoked"
    door.stop()
    (door.folder / "door.state/revision").write_bytes(b"\x85half")
    assert door.start().visit(BEN) == "unknown"
    console.start()
    assert door.sync().visit(BEN) == "Ben"
    faults = len(door.events("fault"))
    run("pair", "--undo", "--into", door.folder)
    wait_until(lambda: door.events("fault")[faults:])
    assert door.events("fault")[-1]["code"] == "rules-in-doubt"
    assert door.visit(BEN) == "unknown"


def test_a_device_that_has_been_replaced_lets_nobody_in(console, door, tmp_path):
    code = console.call("POST", f"doors/{door.id}/code")["code"]
    run("pair", console.url, *code.lower().split("-"), "--into", tmp_path / "new")
    wait_until(lambda: not traces(door.folder / "door.state", NAME.encode()))
    assert door.visit(ADA) == "unknown"
    assert "taken this one's place" in refusal("pair", "--into", door.folder)
    assert "used or expired" in refusal("pair", console.url, code, "--into", tmp_path / "third")


def test_a_replay_catches_up_first_and_reports_afterwards(console, ada, ben, tmp_path):
    made = console.call("POST", "doors", {"name": "Front"})
    run("pair", console.url, made["code"], "--into", folder := tmp_path / "front")
    assert console.get("doors")[0]["in_sync"] is True
    console.change(ben, revoked=True)
    visits = frames_of((30,), (TURN, ADA), (60,), (10, BEN), (5,), turns=True)
    clip = write_clip(tmp_path / "clip.avi", visits)
    replay = "door", folder / "model.onnx", "--config", folder / "door.toml", "--source", clip
    outcomes = [(x["person"], x["code"]) for x in lines(*replay) if x["person"]]
    assert outcomes == [(NAME, "face"), ("Ben", "revoked")]
    assert [x["replay"] for x in console.get("events", event="granted")] == [True]
    assert (folder / "door.sqlite").exists()
    console.stop()
    assert [(x["person"], x["code"]) for x in lines(*replay) if x["person"]] == outcomes


@pytest.mark.needs("openssl")
def test_doors_pin_the_sites_certificate_while_browsers_get_the_owners(tmp_path):
    key, cert = tmp_path / "key.pem", tmp_path / "cert.pem"
    request = [
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=owners",
        "-keyout",
        key,
        "-out",
        cert,
    ]
    subprocess.run(["openssl", "req", *request], check=True, capture_output=True)
    options = "--cert", cert, "--key", key
    with (
        Console(tmp_path / "site", *options, scheme="https") as console,
        Console(tmp_path / "other", *options, scheme="https") as other,
    ):
        assert ssl.get_server_certificate(("127.0.0.1", console.port)) == cert.read_text()
        assert all(each.secure for each in console.browser().cookies.jar)
        code, into = (
            console.call("POST", "doors", {"name": "Front"})["code"],
            ("--into", tmp_path / "door"),
        )
        assert "not from the console" in refusal("pair", other.url, code, *into)
        assert "no console answers" in refusal(
            "pair", console.url.replace("https", "http"), code, *into
        )
        run("pair", console.url, code, *into)
        console.stop()
        other.stop()
        with Console(other.root, *options, scheme="https", port=console.port):
            assert "certificate" in refusal("pair", *into)


def test_only_loopback_is_served_in_the_clear():
    assert [Address(x, 1).is_secure for x in ("127.0.0.1", "localhost", "::1")] == [False] * 3
    assert all(Address(x, 1).is_secure for x in ("0.0.0.0", "::", "", "192.0.2.1", "pi.local"))
    with pytest.raises(FacevoteError, match="only https"):
        tidy_url("http://192.0.2.1:8470")


def test_doctor_and_check_speak_of_the_console(tmp_path):
    def console_line():
        options = "--config", config, "--source", clip, "--frame", tmp_path / "aim.jpg"
        checks = lines("doctor", tmp_path / "back/model.onnx", *options, status=ANY)
        return next(f"{x['status']}: {x['detail']}" for x in checks if x["name"] == "console")

    clip, config = (
        write_clip(tmp_path / "clip.avi", frames_of((12, 12))),
        tmp_path / "back/door.toml",
    )
    with Console(tmp_path / "site") as console:
        console.add("Ada", ADA)
        console.call("POST", "doors", {"name": "Front"})
        back = console.call("POST", "doors", {"name": "Back"})
        run("pair", console.url, back["code"], "--into", config.parent)
        config.write_text("version = 1")
        assert console_line() == "warn: it lets nobody use this door"
        said = run("check", "--config", config, "--model", tmp_path / "back/model.onnx").stdout
        assert "Nobody. In the console, give this door to a group" in said
        console.call("DELETE", f"doors/{back['id']}")
        assert console_line() == "fail: the console says: this door is unpaired"
    assert console_line().startswith("warn: no console answers")
