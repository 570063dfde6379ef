"""A list asks, on the page, in the API and by command, where a guess could let someone in."""

import pytest

from imports import Import, import_list
from listing import by_name, imported, refusal
from support import run

CZECH = "name\nJiří Dvořák\nŁukasz Kęs\n".encode("cp1250")
SPANISH = "name\nJosé Muñoz\n".encode("cp1252")
UNKNOWN = "name,status\nAda,Notice period\nBen,Alumni\nCy,NOTICE  period\n"


def allowed(local):
    return {name for name, person in by_name(local).items() if not person["revoked"]}


@pytest.fixture
def command(local, tmp_path):
    def send(text, *options, status=0):
        (path := tmp_path / "list.csv").write_bytes(
            text.encode() if isinstance(text, str) else text
        )
        return run("import", local.root, "--list", path, *options, status=status).output

    return send


def test_a_lost_limit_is_asked_about_until_it_is_confirmed(local):
    imported(local, "name,status\nAda,active\n")
    assert not imported(local, "name\nAda\n")["fewer_limits"]  # It adds nobody.
    assert imported(local, "name\nAda\nBen\n", dry_run=True)["fewer_limits"]
    assert "fewer_limits" in refusal(local, "name\nAda\nBen\n", ends_many=True)
    imported(local, "name\nAda\nBen\n", fewer_limits=True)
    imported(local, "name\nCy\n")
    assert allowed(local) == {"Ada", "Ben", "Cy"}


def test_a_list_that_has_lost_its_status_brings_no_leaver_back_unasked(local):
    imported(local, "name,status\nAda,active\nBen,active\n")
    imported(local, "name,status\nAda,active\n", leavers="listed")
    assert "Ben" in refusal(local, "name\nAda\nBen\n", leavers="listed")


def test_the_page_and_the_command_ask_about_a_lost_limit(local, command):
    imported(local, "name,status,expiry\nAda,active,2091-01-31\n")
    assert "--fewer-limits" in command("name,status\nBen,active\n", "--dry-run")
    assert "--fewer-limits" in command("name,status\nBen,active\n", status=2)
    assert allowed(local) == {"Ada"}
    command("name,status\nBen,active\n", "--fewer-limits")
    flow = Import(local.owner(), "name\nCy\n").until("apply")
    assert flow.form("apply").send().status_code == 400
    assert allowed(local) == {"Ada", "Ben"}
    flow.finish(fewer_limits="1")
    assert allowed(local) == {"Ada", "Ben", "Cy"}


def test_an_unknown_status_is_answered_once_for_its_column(local):
    assert "Notice period" in refusal(local, UNKNOWN, keeps_out="alumni")
    assert "both" in refusal(local, UNKNOWN, lets_in="Alumni", keeps_out="alumni")
    imported(local, UNKNOWN, lets_in="notice period", keeps_out="alumni")
    later = imported(local, "name,status\nDi,alumni\nEd,Notice period\n")
    assert "“alumni” under “status” keeps people out, as was chosen." in later["remarks"]
    assert allowed(local) == {"Ada", "Cy", "Ed"}
    assert "Notice period" in refusal(local, "name,blocked\nFay,Notice period\n")
    imported(local, "name,blocked\nFay,Q\nGil,R\n", lets_in="q", keeps_out="r")
    assert allowed(local) == {"Ada", "Cy", "Ed", "Fay"}


def test_a_known_status_or_an_error_cannot_be_given_a_meaning(local):
    assert "always lets" in refusal(local, "name,status\nAda,trial\n", keeps_out="trial")
    assert "error" in refusal(local, "name,status\nAda,#REF!\n", lets_in="#REF!")


def test_the_page_and_the_command_ask_about_an_unknown_status(local, command):
    assert "Alumni" in command(UNKNOWN, status=2)
    flow = Import(owner := local.owner(), UNKNOWN).until("answers")
    assert not flow.page.select("input[type=radio][checked]")
    flow.finish(**{"word-Notice period": "in", "word-Alumni": "out"})
    assert allowed(local) == {"Ada", "Cy"}
    flow = Import(owner, UNKNOWN).send()
    flow.follow(flow.form("answers").send()).finish()  # This changes the first word's meaning.
    assert allowed(local) == set()
    command(UNKNOWN, "--lets-in", "Alumni")
    assert allowed(local) == {"Ben"}


def test_a_code_page_is_asked_for_only_where_it_matters(local, command):
    assert "Jiří Dvořák” (windows-1250)" in refusal(local, CZECH)
    assert "José Muñoz” (windows-1252)" in command(SPANISH, status=2)
    command(SPANISH, "--encoding", "windows-1252")
    imported(local, "name\nŠťastný\n".encode("cp1250"), encoding="windows-1250")
    imported(local, "name\nJörg Weiß\n".encode("cp1252"))
    imported(local, "name\nSøren\n", encoding="windows-1250")
    import_list(local.owner(), CZECH, encoding="windows-1250")
    names = {"José Muñoz", "Šťastný", "Jörg Weiß", "Søren", "Jiří Dvořák", "Łukasz Kęs"}
    assert allowed(local) == names


def test_the_preview_names_everyone_who_joins_a_group_however_many_change(local):
    rows = [f"{at},Pat {at}" for at in range(210)]
    imported(local, "id,name,groups\n" + "".join(f"{row},none\n" for row in rows))
    text = "id,name,groups\n" + "".join(f"{row},Members\n" for row in rows)
    page = Import(local.owner(), text).until("apply").page
    (shown,) = [x for x in page.select("section > p") if "joining Members" in x.text]
    assert [x.text for x in shown.find_all("bdi", recursive=False)] == [
        f"Pat {x}" for x in range(210)
    ]
