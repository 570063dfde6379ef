import shutil

import pytest

from doors import WIRING, SteppedDoor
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


def test_revoke_works_on_faulty_settings_and_undo_says_what_still_refuses(model, config):
    config.write_text("broken [")
    run("revoke", "s12", "--config", config, "--model", model)
    config.write_text('[access]\nrevoked = ["s12"]')
    assert 'did you mean "s12"' in refusal("revoke", "s122", "--undo", "--config", config)
    assert "still refused" in run("revoke", "s12", "--undo", "--config", config).stdout
