import shutil

import pytest

from doors import WIRING, SteppedDoor, renamed
from support import refusal, run

RULES = """
[access]
timezone = "Europe/Berlin"
absent = ["s122"]
[groups.cleaners]
members = ["s05"]
hours = ["mon-fri 22:00-02:00", "Sun"]
starts = 2090-01-07T08:00:00
expires = 2090-06-30
"""


def test_check_says_who_gets_in_and_when(model, config, pins):
    config.write_text(WIRING + RULES)
    assert "No name was checked" in run("check", "--config", config).stdout
    assert not config.with_suffix(".state").exists()
    SteppedDoor(model, config).door.close()
    run("revoke", "s13", "--config", config)
    assert run("check", "--config", config).stdout.splitlines()[-5:] == [
        "  s05: Mon-Fri 22:00 to 02:00 the next day, and Sun all day, from 2090-01-07 08:00, "
        "until the end of 2090-06-30 (not now: not started)",
        "  s06: always",
        "  s12: always",
        "  s13: never: revoked by facevote revoke",
        'The settings also name "s122", who is not in the model (did you mean "s12"?).',
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[access]\nrevoked = ["s122"]', 'did you mean "s12"'),
        ('[lock]\npin = 17\nunlocks_on = "high"', "nobody could get in"),
        ('[mqtt]\nhost = "a"\ndoor = "a"\nca_file = "none.pem"', "none.pem"),
        ('[camera]\nsource = "door:secret@camera/x"', "cannot open the network camera"),
        ("", "empty"),
    ],
)
def test_check_fails_on_what_would_keep_everyone_out(model, config, text, words):
    shutil.copy(model, config.with_name("door.onnx"))
    config.write_text(text)
    assert words in refusal("check", "--config", config)


def test_revoke_files_nothing_where_no_door_reads_it(tmp_path, monkeypatch):
    assert "no settings at" in refusal("revoke", "Bob", "--config", tmp_path / "dor.toml")
    monkeypatch.delenv("FACEVOTE_CONFIG")
    assert "--config" in refusal("revoke", "Bob")
    assert not list(tmp_path.iterdir())


def test_revoke_follows_a_link_to_the_settings_and_refuses_a_copy(model, config, pins):
    with SteppedDoor(model, config) as door:
        (link := config.with_name("link.toml")).symlink_to(config)
        copy = shutil.copy(config, config.with_name("copy.toml"))
        assert "one has on door.toml" in refusal("revoke", "s12", "--config", copy)
        run("revoke", "s12", "--config", link)
        door.reload()
        assert door.visit(12) == "revoked"


def test_check_says_that_a_renamed_person_left_their_rules_behind(model, config, pins):
    config.write_text(WIRING + "[people.s12]\nexpires = 2020-01-01")
    SteppedDoor(model, config).door.close()
    SteppedDoor(renamed(model, config.with_name("m.onnx"), s12="Robert"), config).door.close()
    config.write_text(config.read_text() + "\n[people.Robert]")
    assert '"Robert" has their photos now' in run("check", "--config", config).stdout


def test_revoke_works_on_faulty_settings_and_undo_says_what_still_refuses(model, config):
    config.write_text("broken [")
    run("revoke", "s12", "--config", config, "--model", model)
    config.write_text('[access]\nrevoked = ["s12"]')
    assert 'did you mean "s12"' in refusal("revoke", "s122", "--undo", "--config", config)
    assert (
        "still refused"
        in run("revoke", "s12", "--undo", "--config", config, "--model", model).stdout
    )
