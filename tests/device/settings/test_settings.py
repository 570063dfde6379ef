import json
import re
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import facevote_device
from benchmarks.data import ROOT
from facevote_device.settings.mistakes import Names
from facevote_device.settings.reading import SettingsError, load_settings, parse_settings
from facevote_device.settings.schema import Settings

STARTER = Path(facevote_device.__file__).with_name("door.toml").read_text()
FULL = re.sub(r"^# (\[\S.*\]$|\w+ = )", r"\1", STARTER, flags=re.MULTILINE)
FULL = FULL.replace("YOUR-KEY", "8d" * 16)  # a key that worked would be copied
PEOPLE = Names(["Ada Lovelace", "Bob", "Dan", "Eve"])


def test_the_starter_and_the_reference_show_every_key():
    assert parse_settings(STARTER).lock is None
    assert parse_settings(FULL, PEOPLE).pins == {
        "lock": 17,
        "exit_button": 27,
        "contact": 22,
        "doorbell": 25,
        "fire": 26,
        "indicator": 23,
        "lamp": 24,
    }
    schema, reference = msgspec.json.schema(Settings), (ROOT / "docs/settings.md").read_text()
    assert json.loads((ROOT / "docs/door.schema.json").read_text()) == schema
    for key in {key for part in schema["$defs"].values() for key in part["properties"]}:
        assert re.search(rf"^\[?{key}\b", FULL, re.MULTILINE) and re.search(
            rf"`\[?{key}\b", reference
        )


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("seconds = 5 ", "secnds = 5 ", 'unknown key "secnds" (did you mean "seconds"?)'),
        ("[exit_button]", "[exit_buton]", 'did you mean "exit_button"'),
        ("seconds = 5 ", "seconds = 500 ", "lock.seconds"),
        ("seconds = 5 ", "seconds = nan ", "lock.seconds"),
        ('unlocks_on = "high"', 'unlocks_on = "up"', "lock.unlocks_on"),
        ('revoked = ["Bob"]', 'revoked = ["Bobb"]', 'nobody called "Bobb" (did you mean "Bob"?)'),
        ('["Dan", "Eve"]', '["Dan", "Xavier"]', "access.absent"),
        ('[people."Ada Lovelace"]', '[people."Ada Lovelance"]', "Ada Lovelace"),
        (
            "expires = 2030-01-31",
            "expire = 2030-01-31",
            'people.Ada Lovelace: unknown key "expire"',
        ),
        ("expires = 2030-01-31", 'expires = "31/01/2030"', "expires"),
        ("daily 07:00-23:00", "Mo-Fr 07:00-23:00", "not a day"),
        ("daily 07:00-23:00", "daily 07:00-25:00", "24:00"),
        ("Europe/Berlin", "Europe/Berlim", 'did you mean "Europe/Berlin"'),
        ("pin = 22", "pin = 17", "both use pin 17"),
        ('door = "front"', 'door = "a/#"', "mqtt.door"),
        ("version = 1", "version = 2", "newer facevote"),
        ('revoked = ["Bob"]', 'revoked = "Bob"', "write a list"),
        ('revoked = ["Bob"]', "revoked = [\u201cBob\u201d]", "straight quotes"),
        ('revoked = ["Bob"]', 'revoked = ["Bob, Carol"]', 'write "Bob", "Carol"'),
        ('["Carol"]', '["Carol; bob"]', 'write "Carol", "bob"'),
        ('["Carol"]', '["Carol and Ada Lovelace"]', 'write "Carol", "Ada Lovelace"'),
        ('["Carol"]', '["Bob Eve"]', 'write "Bob", "Eve"'),
        ('["Carol"]', '["Bob,"]', 'write "Bob"'),
        ('["Dan", "Eve"]', '["Dan/Eve"]', 'write "Dan", "Eve"'),
        ("2030-01-07T08:00:00", "2030-01-07T08:00", "needs its seconds"),
        ("2030-01-07T08:00:00", "08:00:00", "is not like 2027-03-01"),
        ("expires = 2030-06-30", "expires = 2029-06-30", "expires before it starts"),
        ('path = "door.sqlite"', 'path = "door.toml"', "a file of its own"),
        ('source = "picamera"', 'source = "rtsp://door:12/34@camera/x"', "%2F"),
        ("days = 90", "days = ", "not valid TOML"),
        ("require_turn = true", 'require_turn = "no"', "require_turn: write true or false"),
        ("require_turn = true", "require_turn = False", "write true or false"),
        ("require_turn = true", "require_turn = no", "write true or false"),
        ("require_turn = true", "infrared_face = true", "(it belongs under [modes])"),
        ("require_turn = true", "snapshots = true", "under [log] or under [mqtt])"),
        ("require_turn = true", "members = []", "under [groups.NAME])"),
        ("require_turn = true", "version = 1", "above the first table"),
    ],
)
def test_a_mistake_is_pointed_at(right, wrong, words):
    with pytest.raises(SettingsError) as error:
        parse_settings(FULL.replace(right, wrong), PEOPLE)
    line = FULL[: FULL.index(right)].count("\n") + 1
    assert words in str(error.value) and re.search(rf"line {line}\b", str(error.value))


def test_a_file_saved_on_windows_loads_and_an_empty_one_does_not(tmp_path):
    (path := tmp_path / "door.toml").write_bytes(
        b"\xef\xbb\xbf" + FULL.replace("\n", "\r\n").encode()
    )
    assert load_settings(path, PEOPLE).log.path == str(tmp_path / "door.sqlite")
    path.write_text("")
    with pytest.raises(SettingsError, match="empty"):
        load_settings(path)


VALUES = st.text().map(json.dumps) | st.integers().map(str) | st.floats().map(str)
VALUES |= (
    st.lists(st.text("Mon-Fri,0123: ")).map(json.dumps)
    | st.sampled_from(["{}", "true", "2030-01-01"])
    | st.text()
)
ASSIGNMENTS = re.findall(r"^\w+ = .*", FULL, re.MULTILINE)


@settings(max_examples=400)
@given(st.sampled_from(ASSIGNMENTS), VALUES)
def test_any_value_loads_within_bounds_or_is_a_settings_error(tmp_path_factory, line, value):
    path = tmp_path_factory.getbasetemp() / "fuzz.toml"
    path.write_text(FULL.replace(line, f"{line.split()[0]} = {value}"))
    try:
        loaded = load_settings(path, PEOPLE)
    except SettingsError:
        return
    assert 0 < loaded.lock.seconds <= 60


def test_names_that_only_hold_a_members_are_names():
    names = Names(["Ada", "Lovelace, Ada"])
    assert parse_settings('[access]\nabsent = ["Ada Byron"]\nrevoked = ["Lovelace, Ada"]', names)


@pytest.mark.parametrize(
    "url",
    ["rtsp://door:hunter2@camera/x", "http://camera/v?user=door&pwd=hunter2", "door:hunter2@x"],
)
def test_no_error_shows_a_cameras_password(url):
    for line in ASSIGNMENTS:
        key = line.split()[0]
        for wrong in (
            f'{key} = "{url}"',
            f'{key} = ["{url}"]',
            f"{key} = {url}",
            f'"{url}" = 1',
            f'["{url}"]\n["{url}"]',
        ):
            try:
                parse_settings(FULL.replace(line, wrong), PEOPLE)
            except SettingsError as error:
                assert "hunter2" not in str(error), wrong


def test_a_level_in_capitals_is_that_level():
    assert parse_settings('[lock]\npin = 17\nunlocks_on = "LOW"').lock.unlocks_on == "low"
