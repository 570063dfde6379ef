import shutil
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from consoles import ADA, BEN, CARL, Console, PairedDoor
from doors import WIRING, frames_of
from facevote_access.hours import DAYS, WEEK, parse_hours, runs_by_day, times
from facevote_access.redaction import name_hash
from facevote_console.access import access_check, weeks
from facevote_console.errors import Refused
from facevote_console.importers import importing
from facevote_console.importers.rules import bring_rules
from facevote_console.people import people
from facevote_console.site.core import TERMINAL
from facevote_device.settings.policy import named_terms, usual_terms
from facevote_device.settings.schema import Access, Group, Rule, Settings
from facevote_models.errors import FacevoteError
from facevote_trainer.doorstep import write_clip
from facevote_trainer.photos.orl import write_orl
from support import lines, refusal, run, wait_until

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


NAMES = ["Ada", "Ben", "Carl"]
HOURS = st.sampled_from(
    [None, [], ["always"], ["Mon-Fri 08:30-17:45"], ["Sun 22:00-02:00", "Tue 09:00-12:00"]]
)
STARTS = st.sampled_from([None, None, "2030-01-07", "2030-01-08T09:30:15", "2030-01-20T00:00:00Z"])
ENDS = st.sampled_from([None, None, "2030-01-14", "2030-01-15T10:00"])
SOME = st.lists(st.sampled_from(NAMES), unique=True)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    HOURS,
    st.dictionaries(
        st.sampled_from(["Members", "staff"]), st.builds(Group, HOURS, st.none(), ENDS, SOME)
    ),
    st.dictionaries(st.sampled_from(NAMES), st.builds(Rule, HOURS, STARTS, st.none())),
    st.lists(st.datetimes(datetime(2030, 1, 5), datetime(2030, 1, 23)), min_size=12, max_size=12),
)
def test_imported_rules_admit_exactly_whom_they_did(site, usual, groups, own, moments):
    toml = Settings(
        access=Access("Europe/Berlin", ["always"] if usual is None else usual),
        groups=groups,
        people=own,
    )
    bring_rules(site, TERMINAL, importing.door_named(site, TERMINAL, "Front"), toml, NAMES, set())
    for name in NAMES:
        terms = named_terms(toml).get(name_hash(name), usual_terms(toml))
        for when in (each.replace(tzinfo=UTC) for each in moments):
            (answer,) = access_check.ask(site, people.named(site, name)["id"], when)
            assert bool(answer.code) == bool(terms.objection(when, site.zone))


@given(st.lists(st.integers(0, WEEK), max_size=12))
def test_a_week_survives_the_grid(edges):
    edges = sorted(edges)
    minutes = sum((1 << end) - (1 << start) for start, end in zip(edges[::2], edges[1::2]))
    typed = {day: ", ".join(times(runs)) for day, runs in zip(DAYS, runs_by_day(minutes))}
    assert parse_hours(tuple(weeks.read_week(typed))).minutes == minutes


def test_hours_as_people_type_them():
    def monday(text):
        return weeks.read_week(dict.fromkeys(DAYS, "") | {"monday": text})

    assert monday("8-12; 13.00 to 17:30") == ["Mon 08:00-12:00", "Mon 13:00-17:30"]
    assert monday("22:00\N{EN DASH}02:00") == ["Mon 22:00-24:00", "Tue 00:00-02:00"]
    for text, advice in (
        ("9-5", "09:00-17:00 or"),
        ("9am-5pm", "08:00-18:00"),
        ("Tue", "08:00-18:00"),
    ):
        with pytest.raises(Refused, match=advice):
            monday(text)


@pytest.mark.parametrize(
    "text",
    [
        "name,ends\nZoë,2030-01-31\nBen,\n",
        "\ufeffStaff\r\n\r\n NAME ;Email;Expires\r\nZoë;z@x.org;2030-01-31\r\n;;\r\nBen;;\r\n",
        'Name\tUntil\tGroups\n"Zoë"\t2030-01-31\tmembers\nBen\t\tMEMBERS',
    ],
)
def test_a_list_as_spreadsheets_save_it(site, tmp_path, text):
    (path := tmp_path / "people.csv").write_bytes(text.encode())
    assert importing.table(site, TERMINAL, path).added == 2
    assert importing.table(site, TERMINAL, path).known == ["Zoë", "Ben"]
    found = [(x.name, x.ends, x.groups, x.consent) for x in people.search(site)[0]]
    assert found == [("Ben", None, [1], None), ("Zoë", "2030-01-31", [1], None)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,ends\nAda,\nBen,01/02/2030\n", "Line 3"),
        ("name,gruops\nAda,Members\n", "gruops"),
        ("name,valid to\nAda,2020-01-01\n", "valid to"),
        ("name,groups\nAda,Membres\n", "members"),
        ("name\nAda\nada\n", "taken"),
        ("name\nLovelace, Ada\n", "quotes"),
        ("name,revoked\nAda,ja\n", "yes or no"),
        ("Ada\nBen\n", "no header"),
    ],
)
def test_a_list_with_a_slip_adds_nobody(site, tmp_path, text, words):
    (path := tmp_path / "people.csv").write_text(text)
    with pytest.raises(FacevoteError, match=words):
        importing.table(site, TERMINAL, path)
    assert people.search(site)[1] == 0
