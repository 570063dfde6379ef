"""No slip gives more access than was meant."""

import shutil
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.data import SHARED
from doors import WIRING, SteppedDoor, history, renamed, running_door
from facevote import Recognizer
from support import is_private, lines, refusal, run, wait_until

BUTTON = "[exit_button]\npin = 27\n"


@pytest.fixture
def live(model, tmp_path, pins):
    return shutil.copy(model, tmp_path / "live.onnx")


@pytest.mark.parametrize(
    ("case", "at", "outcome"),
    [
        ("expired-beside-a-group", "2027-03-06T10:00", "expired"),
        ("group-without-hours", "2027-03-02T10:00", "outside-hours"),
        ("days-apart-from-times", "2027-03-02T03:00", ['"Mon-Fri 08:00-18:00"']),
        ("twelve-hour-clock", "2027-03-02T03:00", ["09:00-05:00", "09:00-17:00"]),
        ("two-names-in-one", "2027-03-02T03:00", ['"p04", "p06"']),
    ],
)
def test_the_shared_cases(webcam_model, tmp_path, case, at, outcome):
    # They are moved by whole years that keep their weekdays, to stay after the model's training.
    text = (SHARED / f"cases/rules/{case}.toml").read_text()
    (config := tmp_path / "door.toml").write_text(text.replace("2027", "2083"))
    (tmp_path / "door.onnx").symlink_to(webcam_model)
    door = "door", webcam_model, "--source", SHARED / "cases/door/arrival.mp4", "--config", config
    door += "--at", at.replace("2027", "2083")
    if isinstance(outcome, list):
        for message in (refusal(*door), refusal("check", "--config", config)):
            assert all(words in message for words in outcome)
    else:
        events = [each for each in lines(*door) if each["person"]]
        assert [(each["event"], each["code"]) for each in events] == [("denied", outcome)]


@pytest.mark.parametrize(
    "slip",
    [
        'revoked = ["s122"]',
        'revoked = "s12"',
        "revoked = [\u201cs12\u201d]",
        'revokd = ["s12"]',
        'absent = ["s12, s13"]',
        'revoked = ["s12"]\n[people.Nobody]',
    ],
)
def test_in_doubt_nobody_gets_in_and_the_way_out_works_after_a_restart_too(
    live, config, pins, slip
):
    config.write_text(WIRING + BUTTON)
    with SteppedDoor(live, config) as door:
        config.write_text(f"{WIRING}{BUTTON}[access]\n{slip}")
        door.reload()
        assert [door.visit(12), door.visit(5)] == ["rules-in-doubt"] * 2
    with SteppedDoor(live, config) as door:
        assert "line" in door.wait_for("fault", "no face opens the door").reason
        assert door.visit(5) == "rules-in-doubt" and history(pins.pin(17)) == [False]
        pins.pin(27).drive_low()
        door.wait_for("unlocked", "exit")
        assert lines("log", "--config", config, "--event", "fault")
        config.write_text(f'{WIRING}{BUTTON}[access]\nrevoked = ["s12"]')
        door.reload()
        assert [door.visit(12), door.visit(5)] == ["revoked", "granted"]


@pytest.mark.parametrize(
    "wiring",
    [
        WIRING.replace("log.sqlite", "/proc/none/log"),
        WIRING + '[mqtt]\nhost = "127.0.0.1"\ndoor = "a"\nca_file = "none.pem"',
    ],
)
def test_wiring_that_cannot_be_used_is_doubt_too(live, config, pins, wiring):
    config.write_text(WIRING + BUTTON)
    with SteppedDoor(live, config) as door:
        config.write_text(wiring)
        door.reload()
        door.wait_for("fault", "kept the old")
        assert door.visit(5) == "rules-in-doubt"
        pins.pin(27).drive_low()
        door.wait_for("unlocked", "exit")


def test_a_door_that_never_had_good_settings_says_why_and_stops(live, config):
    config.write_text(WIRING + '[access]\nrevoked = ["s122"]')
    assert 'did you mean "s12"' in refusal(
        "door", live, "--source", "/dev/null", "--config", config
    )


def test_files_are_reloaded_as_they_change(live, other_model, config, pins):
    with running_door(live, config) as door:
        live.write_bytes(b"junk")
        door.wait_for("fault", "not a facevote model")
        config.unlink()
        door.wait_for("fault", "No such file")
        door.doorstep.person = 12
        assert door.wait_for("denied").code == "rules-in-doubt"
        config.write_text(WIRING)
        assert door.wait_for("granted").person == "s12"  # who did not have to step away
        door.wait_for("locked")

        door.doorstep.person = None
        config.write_text(WIRING.replace("17", "18"))
        door.wait_for("reloaded", count=2)
        shutil.copy(other_model, live)
        reloaded = door.wait_for("reloaded", Recognizer.load(other_model).id)
        assert reloaded.reason.endswith('gained access: "s27"; lost access: "s06", "s12", "s13"')
        assert reloaded.discreet_reason.endswith("1 gained access; 3 lost access")
        door.doorstep.person = 27
        door.wait_for("locked", count=2)
        run("revoke", "s05", "--config", config)
        door.wait_for("reloaded", 'lost access: "s05"')
    assert history(pins.pin(17)) == history(pins.pin(18)) == [False, True, False]


def test_loading_a_model_holds_up_no_revocation(live, config, monkeypatch):
    with running_door(live, config) as door:
        loading = []
        monkeypatch.setattr(Recognizer, "trial_run", lambda *_: loading.append(1) or time.sleep(60))
        live.touch()
        wait_until(lambda: loading)
        config.write_text(WIRING + '[access]\nrevoked = ["s12"]')
        door.wait_for("reloaded", 'lost access: "s12"')


def test_a_reload_says_whose_hours_grew_and_shrank(live, config):
    config.write_text(WIRING + '[groups.a]\nmembers = ["s05", "s06"]\nhours = ["Mon"]')
    with SteppedDoor(live, config) as door:
        rules = '[people.s05]\nhours = ["Mon,Tue"]\n[people.s06]\nhours = ["Mon"]\n'
        config.write_text(WIRING + rules + "[people.s13]\nexpires = 2090-01-01")
        door.reload()
        assert door.wait_for("reloaded").reason.endswith('gained access: "s05"; lost access: "s13"')


RULES = [
    '[access]\nrevoked = ["s12"]',
    '[access]\nabsent = ["s12"]',
    "[people.s12]\nexpires = 2030-01-01",
    '[groups.night]\nmembers = ["s12"]\nhours = ["22:00-06:00"]',
]


@pytest.mark.parametrize("rule", RULES)
def test_a_smaller_model_takes_effect_whatever_is_said_of_those_who_left(live, config, rule):
    config.write_text(WIRING + rule)
    with SteppedDoor(live, config) as door:
        renamed(live, live, s12=None)
        door.reload(model=True)
        assert [door.visit(12), door.visit(5)] == ["unknown", "granted"]
    with SteppedDoor(live, config) as door:
        assert door.visit(5) == "granted" and not door.events("fault")


def test_a_smaller_model_takes_effect_in_doubt(live, config):
    with SteppedDoor(live, config) as door:
        config.write_text("broken [")
        renamed(live, live, s12=None)
        door.reload(model=True)
        assert door.visit(12) == "unknown"


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("is_rule_kept", [True, False])
def test_a_rename_lifts_nothing_until_the_settings_name_it(live, config, rule, is_rule_kept):
    config.write_text(WIRING + rule)
    with SteppedDoor(live, config):
        renamed(live, live, s12="Robert", s05="Ada")
    config.write_text(WIRING + rule * is_rule_kept)
    with SteppedDoor(live, config) as door:
        assert [door.visit(12), door.visit(5)] == ["renamed", "granted"]
        renamed(live, live, Robert="Rob")
        door.reload(model=True)
        assert door.visit(12) == "renamed"
        config.write_text(WIRING + "[people.Rob]")
        door.reload()
        assert door.visit(12) == "granted"


def test_two_people_who_swap_names_swap_no_refusal(live, config):
    config.write_text(WIRING + RULES[0])
    with SteppedDoor(live, config) as door:
        renamed(live, live, s12="s05", s05="s12")
        door.reload(model=True)
        assert [door.visit(12), door.visit(5)] == ["renamed", "revoked"]


def test_revoke_outlives_edits_renames_and_a_rollback(live, model, config):
    with SteppedDoor(live, config) as door:
        renamed(live, live, s12="Robert")
        door.reload(model=True)
        assert 'did you mean "Robert"' in refusal("revoke", "Robbert", "--config", config)
        run("revoke", "ROBERT", "--config", config)
        config.write_text(WIRING + "[people.s12]")
        shutil.copy(model, live)
        door.reload(model=True)
        assert [door.visit(12), door.visit(5)] == ["revoked", "granted"]
        run("revoke", "s12", "--undo", "--config", config)
        door.reload()
        assert door.visit(12) == "granted"
    files = list(config.with_suffix(".state").rglob("*"))
    assert all(map(is_private, files))
    assert not [each for each in files if each.is_file() and b"Robert" in each.read_bytes()]


def test_a_name_revoked_before_the_first_run_is_checked_then(model, config, pins):
    assert "not checked" in run("revoke", "s122", "--config", config).stdout
    assert "--undo" in refusal("door", model, "--source", "/dev/null", "--config", config)
    run("revoke", "s122", "--undo", "--config", config)
    with SteppedDoor(model, config) as door:
        assert door.visit(12) == "granted"


def test_deleting_the_state_under_a_running_door_lifts_nothing(live, config):
    with SteppedDoor(live, config) as door:
        run("revoke", "s12", "--config", config)
        door.reload()
        shutil.rmtree(config.with_suffix(".state"))
        door.reload()
        assert door.wait_for("fault").code == "state"
    with SteppedDoor(live, config) as door:
        assert [door.visit(12), door.visit(5)] == ["revoked", "granted"]


def test_a_damaged_state_is_doubt(live, config):
    with SteppedDoor(live, config) as door:
        (config.with_suffix(".state") / "memory.json").write_text('{"roster": ')
        door.reload()
        assert door.visit(5) == "rules-in-doubt"


VALID = f"""{WIRING}[access]
revoked = ["s13"]
hours = ["daily 06:00-23:00"]
[groups.staff]
members = ["s05", "s12"]
hours = ["Mon-Sun 08:00-18:00"]
expires = 2090-06-30
[people.s12]
hours = ["always"]
"""
PLACES = st.integers(0, len(VALID) - 1)
VALUES = st.sampled_from(["1", "true", '"s12"', "[]", '["s12"]', "{}", "2030-01-01", '[["s05"]]'])
DAMAGED = st.one_of(
    st.builds(
        lambda at, letter: VALID[:at] + letter + VALID[at + 1 :],
        PLACES,
        st.text('s1#"[],= \n', max_size=1) | st.characters(codec="utf-8"),
    ),
    st.builds(lambda start, end: VALID[:start] + VALID[max(start, end) :], PLACES, PLACES),
    st.builds(lambda at: VALID[:at], PLACES),
    st.builds(
        lambda line, value: VALID.replace(line, f"{line.split()[0]} = {value}"),
        st.sampled_from([line for line in VALID.splitlines() if " = " in line]),
        VALUES,
    ),
)


def test_no_damage_lifts_a_revocation_and_a_faulty_file_grants_nobody(live, config):
    config.write_text(VALID)
    run("revoke", "s12", "--config", config)
    outcomes = set()

    @settings(max_examples=120, suppress_health_check=list(HealthCheck))
    @given(DAMAGED)
    def check(text):
        if '"/' in text:  # a log outside the test's folder
            return
        config.write_text(text)
        before = len(door.records)
        door.reload()
        assert door.visit(12) != "granted"
        outcomes.add(outcome := door.visit(5))
        is_faulty = "fault" in [each.event.kind for each in door.records[before:]]
        assert not (is_faulty and outcome == "granted")

    with SteppedDoor(live, config) as door:
        check()
    assert outcomes >= {"granted", "rules-in-doubt"}
