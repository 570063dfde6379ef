"""What a list does to the people whom it names, and to those whom it lacks."""

import pytest

from consoles import ADA
from facevote_console.access import groups
from facevote_console.auth import tokens
from facevote_console.importers.lists import importing
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.outcome import Outdated
from facevote_console.people import changing
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor
from listing import by_name, codes, everything, imported, refusal, send
from support import run


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def staff(local, front):
    rule = {"name": "Staff", "doors": [front.id], "hours": ["Mon-Fri 08:00-18:00"]}
    return local.call("POST", "groups", rule)["id"]


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "people.csv").write_text(text)
        return tmp_path / "people.csv"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "name,ends\nZoë,2030-01-31\nBen,\n",
        "\ufeffStaff\r\n\r\n NAME ;Email;Expires\r\nZoë;z@x.org;2030-01-31\r\n;;\r\nBen;;\r\n",
        'Name\tUntil\tGroups\n"Zoë"\t2030-01-31\tmembers\nBen\t\tMEMBERS',
        "name,starts,ends\nZoë,2027/02/03,31 Jan 2030\nBen,,\nBen,,\n",
    ],
)
def test_a_list_as_spreadsheets_save_it(local, text):
    assert len(imported(local, text)["added"]) == 2
    found = [(x["name"], x["ends"], x["groups"], x["consent"]) for x in local.get("people")]
    assert found == [("Ben", None, [1], None), ("Zoë", "2030-01-31", [1], None)]


def test_every_mistake_is_named_at_once(local):
    rows = [
        "id,name,groups,email,starts,ends",
        "1,Ada,Membres,,,",
        "2,Ben,,ben at home,,",
        "3,Cy,,,2030-01-02,2030-01-01",
        "003,Di,,,,",
        ",Ed,Members,,,",
        ",ed,,,,",
        "7,,,,,",
        "8,Flo,,,,",
    ]
    detail = refusal(local, "\n".join(rows))
    named = [line for line in range(1, 10) if f"Line {line}:" in detail]
    assert named == [2, 3, 4, 5, 7, 8]


def test_what_is_ambiguous_is_refused_until_it_is_answered(local):
    text = "name,ends\nAda,01/02/2030\n"
    assert "day_first" in refusal(local, text)
    assert "day_first" in refusal(local, text, dry_run=True)
    assert imported(local, text, date_order="day_first")["added"][0]["ends"] == "2030-02-01"


def test_an_unknown_column_is_refused_if_it_could_limit_and_is_remembered_once_named(local):
    text = "name,Town,Sperre bis X\nAda,Leeds,yes\n"
    assert "Sperre bis X" in refusal(local, text)
    imported(local, text, column="sperre bis x=barred", dry_run=True)
    refusal(local, text)
    result = imported(local, text, column="sperre bis x=barred")
    assert result["columns"][1] == {"heading": "Town", "meaning": None}
    assert imported(local, text.replace("Ada", "Ben"))["added"][0]["revoked"]


def test_columns_that_a_page_confirmed_serve_the_api(local, saved):
    text = "name,Token\nAda,77\n"
    meanings = Meaning.NAME, Meaning.EXTERNAL_ID
    importing.apply(local.site, TERMINAL, saved(text), Choices(meanings=meanings))
    assert imported(local, "name,Token\nBen,78\n")["added"][0]["external_id"] == "78"


@pytest.mark.parametrize("choices", [{"dryrun": True}, {"column": "name=nom"}, {"group": 99}])
def test_a_mistyped_choice_imports_nothing(local, choices):
    refusal(local, "name\nAda\n", **choices)


def test_a_dry_run_says_who_gains_and_loses_and_a_repeat_changes_nothing(local, staff):
    local.add("Ada", ADA, photos=[1])
    local.add("Ben", groups=[staff])
    text = "id,name,groups,consent,card\n1,Ada,Staff,yes,123456\n2,Ben,Members,,\n3,Cy,Staff,no,\n"
    before = everything(local)
    previewed = imported(local, text, dry_run=True)
    assert everything(local) == before
    assert [(x["gains"], x["losses"]) for x in previewed["doors"]] == [(["Ben", "Cy"], ["Ada"])]
    assert imported(local, text)["doors"] == previewed["doors"]
    assert not local.site.is_trained
    after = everything(local)
    assert imported(local, text)["unchanged"] == 3
    assert everything(local) == after
    assert all(change["what"] for change in local.get("changes"))


def test_a_blank_or_a_missing_column_lifts_nothing(local, staff):
    first = "name,groups,starts,ends,enabled\nAda,Staff,2030-01-01,2030-02-01,no\nBen,,,,yes\n"
    imported(local, first)
    before = local.get("people")
    assert [(x["groups"], x["revoked"]) for x in before] == [([staff], True), ([], False)]
    imported(local, "name\nAda\nBen\n", leavers="listed")
    imported(local, "name,groups,starts,ends,enabled\nAda,,,,\nBen,,,,yes\n", leavers="listed")
    assert local.get("people") == before


@pytest.mark.parametrize(
    ("heading", "cell"),
    [("enabled", "no"), ("revoked", "yes"), ("Disabled", "yes"), ("leaving date", "2001-01-31")],
)
def test_a_limit_reaches_newcomers_and_those_who_are_here(local, front, heading, cell):
    imported(local, "name,card\nAda,111222\n")
    assert front.sync().present(card="111222") == "card"
    imported(local, f"name,card,{heading}\nAda,111222,{cell}\nBen,333444,{cell}\n")
    assert not any(front.sync().admits(person["id"]) for person in local.get("people"))


def test_own_hours_are_neither_dropped_nor_bypassed(local, front, staff):
    ada = local.add("Ada", groups=[staff])
    rule = groups.Rule(name="", doors=[front.id], hours=["Sat 09:00-10:00"])
    own = groups.add(local.site, TERMINAL, rule, owner=ada)
    result = imported(local, 'name,groups\nAda,"Members, Staff"\n')
    assert codes(result) == ["own-hours"]
    assert by_name(local)["Ada"]["groups"] == [staff, own]


def test_only_those_whom_a_list_named_leave_unless_it_is_of_everyone(local):
    local.add("Cleaner")
    imported(local, "name\nAda\nBen\n")
    assert imported(local, "name\nAda\n")["leavers"] == []
    result = imported(local, "name\nAda\n", leavers="listed")
    assert [x["name"] for x in (*result["leavers"], *result["staying"])] == ["Ben", "Cleaner"]
    imported(local, "name\nAda\n", leavers="everyone")
    assert [x["revoked"] for x in local.get("people")] == [False, True, True]
    assert codes(imported(local, "name\nBen\n")) == ["still-revoked"]
    imported(local, "name\nAda\nBen\n", leavers="listed")
    assert [x["revoked"] for x in local.get("people")] == [False, False, True]


@pytest.mark.parametrize("cells", [None, "no,", "yes,2001-01-31"])
def test_ending_many_must_be_confirmed(local, cells):
    names = [f"Person {number}" for number in range(12)]
    imported(local, "\n".join(["name", *names]))
    rows = [f"{name},{cells}" for name in names[1:]] if cells else []
    text = "\n".join(["name,enabled,ends", "Person 0,yes,", *rows])
    assert imported(local, text, leavers="listed", dry_run=True)["ends_many"]
    assert "11 people" in refusal(local, text, leavers="listed")
    assert imported(local, text, leavers="listed", ends_many=True)["ending"] == 11


@pytest.mark.parametrize("first", ["yes", "no"])
def test_a_revocation_by_hand_stays_also_on_top_of_a_lists(local, first):
    ada = imported(local, f"id,name,enabled\n1,Ada,{first}\n")["added"][0]["id"]
    local.change(ada, revoked=True)
    imported(local, "id,name,enabled\n1,Ada,no\n")
    imported(local, "id,name\n2,Ben\n", leavers="everyone", fewer_limits=True)
    result = imported(local, "id,name,enabled\n1,Ada,yes\n", leavers="listed")
    assert codes(result) == ["revoked-by-hand"]
    assert by_name(local)["Ada"]["revoked"]


def test_an_end_that_was_shortened_by_hand_stays_unless_the_owner_says(local):
    ada = imported(local, "name,ends\nAda,2030-01-31\n")["added"][0]["id"]
    assert imported(local, "name,ends\nAda,2031-01-31\n")["changed"][0]["fields"] == ["ends"]
    local.change(ada, ends="2030-06-30")
    for end in ("2031-01-31", "2032-01-31", "never"):
        assert codes(imported(local, f"name,ends\nAda,{end}\n")) == ["dates-by-hand"]
    assert by_name(local)["Ada"]["ends"] == "2030-06-30"
    imported(local, "name,ends\nAda,2032-01-31\n", widens_dates=True)
    assert by_name(local)["Ada"]["ends"] == "2032-01-31"


def test_a_no_to_photos_is_kept(local):
    imported(local, "name,consent\nAda,no\nBen,yes\nCy,\n")
    result = imported(local, "name,consent\nAda,yes\nBen,no\nCy,yes\n")
    assert codes(result) == ["consent", "consent"]
    assert [bool(x["consent"]) for x in local.get("people")] == [False, True, True]
    assert local.sql("SELECT count(*) FROM consents") == [(2,)]


def test_a_new_card_replaces_the_old_and_a_blank_takes_none(local, front):
    imported(local, "name,card number\nInes,0002912345\nBen,555666\n")
    imported(local, "name,card number\nInes,\n")
    assert front.sync().present(card="2912345") == "card"
    assert "Ben" in refusal(local, "name,card number\nInes,555666\n")
    refusal(local, "name,card number\nInes,777888\nCy,0777888\n")
    imported(local, "name,card number\nInes,555666\nBen,777888\n")
    opens = [front.sync().present(card=x) == "card" for x in ("2912345", "555666", "777888")]
    assert opens == [False, True, True]


def test_a_lost_card_does_not_come_back_and_its_replacement_stays(local, front):
    ada = local.add("Ada")
    lost = local.call("POST", f"people/{ada}/cards", {"number": "111222"})
    local.call("DELETE", f"keys/{lost['id']}")
    local.call("POST", f"people/{ada}/cards", {"number": "333444"})
    assert codes(imported(local, "name,card\nAda,111222\n")) == ["card-taken"]
    assert [front.sync().present(card=x) == "card" for x in ("111222", "333444")] == [False, True]


def test_a_list_does_what_was_previewed_or_nothing(local, staff, front, saved):
    path = saved("name,groups\nAda,Staff\n")
    shown = importing.preview(local.site, path, Choices())
    local.call("PUT", f"groups/{staff}", {"name": "Staff", "doors": [], "hours": ["always"]})
    with pytest.raises(Outdated) as refused:
        importing.apply(local.site, TERMINAL, path, Choices(), shown.fingerprint)
    assert local.get("people") == []
    local.add("Someone else")
    importing.apply(local.site, TERMINAL, path, Choices(), refused.value.preview.fingerprint)
    assert "Ada" in by_name(local)


@pytest.mark.parametrize("meanwhile", [{"revoked": True}, {"revoked": True, "ends": "2029-01-01"}])
def test_a_revocation_while_a_list_is_planned_is_not_undone(local, monkeypatch, meanwhile):
    ada = imported(local, "name,enabled\nAda,no\n")["added"][0]["id"]
    describe = importing.describe

    def after_a_change(*arguments):
        changing.change(local.site, TERMINAL, ada, changing.PersonChange(**meanwhile))
        return describe(*arguments)

    monkeypatch.setattr(importing, "describe", after_a_change)
    imported(local, "name,enabled,email\nAda,yes,ada@x.org\n")
    person = by_name(local)["Ada"]
    assert (person["revoked"], person["email"]) == (True, "ada@x.org")
    assert not local.get("changes", kind="person-let-back-in")


def test_a_viewer_cannot_import(local):
    local.api = local.client(tokens.add_token(local.site, TERMINAL, "A viewer", "viewer"))
    assert send(local, "name\nAda\n", dry_run=True).status_code == 403


def test_the_command_beside_a_console(local, front, saved, tmp_path):
    path = saved("name,card\nAda,111222\n")
    assert "1 added" in run("import", tmp_path / "new", "--list", path, "--dry-run").output
    assert not (tmp_path / "new").exists()
    assert "Gain at Front door: Ada" in run("import", local.root, "--list", path).output
    assert front.sync().present(card="111222") == "card"
    refused = run(
        "import", local.root, "--list", saved("name,groups\nBen,Lab\nCy,Shed\n"), status=2
    )
    assert all(word in refused.output for word in ("Lab", "Shed"))
    run("import", local.root, "--list", saved("name\nBen\n"), "--leavers", "listed")
    assert front.sync().present(card="111222") == "revoked"
