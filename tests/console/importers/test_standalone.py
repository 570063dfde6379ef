"""Importing all that a door had before it had a console."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest

from consoles import ADA, BEN, CARL, Console, PairedDoor
from doors import WIRING, frames_of
from facevote_trainer.doorstep import write_clip
from facevote_trainer.photos.orl import write_orl
from support import lines, refusal, run, wait_until

pytestmark = pytest.mark.slow

RULES = """
[access]
timezone = "Asia/Tokyo"
[groups.night]
members = ["s05"]
hours = []
"""


def test_a_door_that_ran_alone_moves_in_with_nothing_lost(tmp_path, photos, model):
    (folder := tmp_path / "door").mkdir()
    shutil.copy(model, folder / "model.onnx")
    (config := folder / "door.toml").write_text(WIRING.replace("log.sqlite", "door.sqlite") + RULES)
    clip = write_clip(tmp_path / "clip.avi", frames_of((10, ADA), (60,), (10, CARL), (5,)))
    long_ago = f"{datetime.now(UTC) - timedelta(80):%Y-%m-%d}"
    logged = lines(
        "door", folder / "model.onnx", "--config", config, "--source", clip, "--at", long_ago
    )
    run("revoke", "s06", "--config", config)
    photos = shutil.copytree(photos, tmp_path / "photos")
    write_orl(photos / ".strangers", [27], [1, 2])

    site, command = (
        tmp_path / "site",
        ("--photos", photos, "--config", config, "--profile", "classic"),
    )
    assert "s12: kept 5 of 5" in run("import", site, *command).stdout
    assert "s12: kept 0 of 0, and had 5 already" in run("import", site, *command).stdout
    with Console(site) as console:
        ids = {each["name"]: each["id"] for each in console.get("people")}
        assert [(x["photos"], x["revoked"]) for x in console.get("people")] == [
            (5, x == "s06") for x in ids
        ]
        assert [each["name"] for each in console.get("groups")] == ["Members", "night"]
        assert (
            console.get("settings")["timezone"],
            len(console.sql("SELECT * FROM kept_out")),
        ) == ("Asia/Tokyo", 1)
        assert len(console.get("events")) == len(logged)
        assert len(console.get("events", person=ids["s12"])) == 1

        console.call("DELETE", f"people/{ids['s06']}")
        console.call("PATCH", f"people/{ids['s05']}", {"name": "Ben"})
        told = run("import", site, "--photos", photos).stdout
        assert "s06: left out. They were erased" in told
        assert "s05: left out. They are now Ben" in told
        console.call("PATCH", f"people/{ids['s05']}", {"name": "s05"})
        (id,) = (each["id"] for each in console.get("doors"))
        code = console.call("POST", f"doors/{id}/code")["code"]
        assert "still apply" in run("pair", console.url, code, "--into", folder).stdout
        with PairedDoor(console, id, folder) as door:
            assert [door.visit(x) for x in (ADA, BEN, CARL)] == ["s12", "outside-hours", "unknown"]
            wait_until(lambda: len(console.get("events")) == len(door.logged()))
        assert {each["person"] for each in console.get("events")} == {None, "s05", "s12"}
        config.write_text(WIRING.replace("log.sqlite", "door.sqlite"))
        assert "--replace-rules" in refusal("import", site, "--config", config)
        assert [each["name"] for each in console.get("groups")] == ["Members", "night"]
        run("import", site, "--config", config, "--replace-rules")
        assert [each["name"] for each in console.get("groups")] == ["Members"]
        assert lines("log", "--config", config, "--person", "s06") == []


def test_a_slip_in_the_rules_imports_nobody(tmp_path, photos):
    (config := tmp_path / "door.toml").write_text('[access]\nrevoked = ["s5"]\n')
    assert 'did you mean "s05"' in refusal(
        "import", tmp_path / "site", "--photos", photos, "--config", config
    )
    assert list((tmp_path / "site/photos").iterdir()) == []
