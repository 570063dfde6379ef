"""A list's way through the Import page."""

import stat
import zipfile
from datetime import date
from io import BytesIO

import pytest

from console.importers.list_files import saved, workbook
from consoles import Form, secret_on, traces
from facevote_console.backup import backups
from facevote_console.importers import drafts
from facevote_console.importers.lists import notes
from facevote_console.importers.lists.outcome import Note
from facevote_console.site.core import TERMINAL
from imports import Import, files, import_list

LIST = "Staff no,Full name,Town,enabled\nE1,Pat Temp,Leeds,no\nE2,Zoë Quillfeather,York,yes\n"


def everyone(local):
    return {each["name"]: each for each in local.get("people", limit=1000)}


def waiting_files(local):
    return [path for path in (local.root / "imports").rglob("*") if path.is_file()]


def test_nothing_changes_until_the_preview_is_applied(local):
    flow = Import(local.owner(), LIST)
    assert flow.step == "columns"
    assert "Leeds" in flow.words
    flow.until("apply")
    assert "Pat Temp" in flow.words
    assert everyone(local) == {}
    flow.finish()
    assert {name: x["revoked"] for name, x in everyone(local).items()} == {
        "Pat Temp": True,
        "Zoë Quillfeather": False,
    }
    assert waiting_files(local) == []


def test_a_column_that_may_be_a_limit_must_be_named_and_is_remembered(local):
    owner, table = local.owner(), "name,valid for\nPat,no\n"
    flow = Import(owner, table)
    assert flow.form("columns").send().status_code == 400
    assert owner.submit(f"{flow.address}/apply").status_code == 303
    assert everyone(local) == {}
    flow.send(**{"column-1": "allowed"}).finish()
    assert everyone(local)["Pat"]["revoked"]
    again = Import(owner, table)
    assert again.form("columns").fields["column-1"] == ["allowed"]


def test_every_mistake_is_named_and_the_mended_list_goes_on(local):
    flow = Import(local.owner(), "name,groups,ends\nAda,Nope,\nBen,,soon\nCy,,\nDi,,31.02.2031\n")
    flow.send()
    assert flow.step is None
    assert [f"Line {line}" in flow.words for line in (2, 3, 4, 5)] == [True, True, False, True]
    flow.add("name,groups,ends\nAda,Members,\nBen,,31.12.2031\n")
    assert flow.step == "apply"
    assert len(waiting_files(local)) == 2  # the first list is gone
    flow.finish()
    assert everyone(local)["Ben"]["ends"] == "2031-12-31"


@pytest.mark.parametrize(
    ("order", "ends"), [("day_first", "2031-04-03"), ("month_first", "2031-03-04")]
)
def test_a_date_with_two_meanings_is_asked_about(local, order, ends):
    flow = Import(local.owner(), "name,ends\nAda,03/04/2031\n").until("answers")
    assert "03/04/2031" in flow.words
    assert flow.form("answers").send().status_code == 400
    assert flow.form("answers").send(date_order="sideways").status_code == 400
    flow.finish(date_order=order)
    assert everyone(local)["Ada"]["ends"] == ends


def test_a_card_with_two_meanings_is_asked_about(local):
    flow = Import(local.owner(), "name,card\nAda,12345678\nBen,8A410CF3\n").until("answers")
    offered = [each["value"] for each in flow.page.select("[name=card_format]")]
    assert sorted(offered) == ["decimal", "hexadecimal"]
    assert str(0x12345678) in flow.until("apply", card_format="hexadecimal").words
    flow.finish()
    assert [each["cards"] for each in everyone(local).values()] == [1, 1]


def test_the_missing_stay_unless_they_have_left_and_ending_many_asks_first(local):
    owner, rows = local.owner(), ["id,name", *(f"{n},Person {n}" for n in range(40))]
    import_list(owner, "\n".join(rows))
    import_list(owner, "\n".join(rows[:3]))
    assert not any(each["revoked"] for each in everyone(local).values())

    flow = Import(owner, "\n".join(rows[:3])).until("apply", leavers="listed")
    assert flow.form("apply").send().status_code == 400
    assert not any(each["revoked"] for each in everyone(local).values())
    flow.finish(ends_many="1")
    assert sum(each["revoked"] for each in everyone(local).values()) == 38


def test_a_stale_preview_changes_nothing_and_is_shown_afresh(local):
    owner = local.owner()
    flow = Import(owner, "name,ends\nAda,2031-01-01\nBen,\n").until("apply")
    stale = flow.form("apply")
    local.call("POST", "people", {"name": "Ada", "consent": True})
    flow.follow(stale.send())
    assert (flow.step, bool(flow.page.select(".banner.bad[data-notice]"))) == ("apply", True)
    assert list(everyone(local)) == ["Ada"]
    flow.finish()
    assert everyone(local)["Ada"]["ends"] == "2031-01-01"


def test_old_forms_do_nothing_to_another_list_or_a_second_time(local):
    flow = Import(local.owner(), "name,enabled\nAda,yes\n")
    columns = flow.form("columns")
    applying = flow.until("apply").form("apply")
    flow.add("name,revoked\nAda,yes\n")
    assert columns.send(_once="again").status_code == 409
    assert flow.follow(applying.send()).step == "columns"
    assert everyone(local) == {}

    applying = flow.until("apply").form("apply")
    assert [applying.send().headers["location"] for _ in range(2)] == ["/people"] * 2
    changes = local.get("changes")
    assert flow.follow(applying.send(_once="after Back")).at == "/import"
    assert drafts.WHY["applied"] in flow.words
    assert local.get("changes") == changes


def test_a_waiting_list_is_private_and_in_no_backup(local):
    owner = local.owner()
    flow = Import(owner, LIST).until("apply")
    for path in (local.root / "imports", *(local.root / "imports").rglob("*")):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)
    backups.back_up(local.site, TERMINAL, backup := BytesIO())
    with zipfile.ZipFile(backup) as archive:
        assert not any(b"Quillfeather" in archive.read(name) for name in archive.namelist())

    other = local.browser(secret_on(owner.do("/settings/accounts", name="Max", role="manager")))
    assert other.get(flow.address).headers["location"] == "/import"
    fields = {k: v for k, v in flow.form("apply").fields.items() if k != "_csrf_token"}
    for step in ("apply", "discard"):
        assert other.submit(f"{flow.address}/{step}", **fields).headers["location"] == "/import"
    assert everyone(local) == {}
    assert flow.open(flow.address).step == "apply"


@pytest.mark.parametrize("why", ["discarded", "replaced", "expired", "erasure"])
def test_a_list_is_deleted_and_its_page_says_why(local, why):
    owner = local.owner()
    flow = Import(owner, LIST).until("apply")
    applying = flow.form("apply")
    if why == "discarded":
        flow.form("discard").save()
    elif why == "replaced":
        Import(owner, "name\nAda\n")
    elif why == "erasure":
        local.call(
            "DELETE",
            f"people/{local.call('POST', 'people', {'name': 'Ada', 'consent': True})['id']}",
        )
    else:
        local.time.advance(hours=drafts.HOURS, minutes=1)
        local.clock.known = False
        drafts.delete_expired(local.site)
        assert traces(local.root, b"Quillfeather")
        local.clock.known = True
        drafts.delete_expired(local.site)
    assert not traces(local.root, b"Quillfeather")
    assert drafts.WHY[why] in flow.follow(applying.send()).words
    assert everyone(local) == {}


def test_a_file_that_is_no_list_is_refused_and_costs_no_earlier_import(local):
    owner = local.owner()
    flow = Import(owner, LIST)
    for chosen in ([], files(b"\x89PNG\r\n\x1a\n\0\0\0")):
        refused = owner.form("/import").send(chosen)
        assert refused.status_code == 400
        assert str(local.root) not in refused.text
    assert owner.submit(f"{flow.address}/files", files=files(b"\0\0")).status_code == 400
    assert flow.open(flow.address).step == "columns"
    assert len(waiting_files(local)) == 2
    assert isinstance(flow.open("/import").form("discard"), Form)


def test_a_long_preview_is_a_short_page(local):
    table = "\n".join(["id,name", *(f"{n},Person {n}" for n in range(1500))])
    flow = Import(local.owner(), table).until("apply")
    assert "1,500" in flow.words
    assert len(flow.page.select("main li")) < 300


def test_a_reused_id_is_asked_about(local):
    owner = local.owner()
    import_list(owner, "id,name,card\nE1,Ada Lovelace,2773383\n")
    ada = everyone(local)["Ada Lovelace"]["id"]
    flow = Import(owner, "id,name\nE1,Bob Tan\n").until("answers")
    flow.finish(**{f"same-{ada}": "no"})
    assert {name: x["cards"] for name, x in everyone(local).items()} == {
        "Ada Lovelace": 1,
        "Bob Tan": 0,
    }


def test_an_end_that_was_set_by_hand_is_extended_only_if_that_is_chosen(local):
    owner, table = local.owner(), "name,ends\nAda,2032-01-01\n"
    import_list(owner, table)
    local.call("PATCH", f"people/{everyone(local)['Ada']['id']}", {"ends": "2031-01-01"})
    import_list(owner, table)
    assert everyone(local)["Ada"]["ends"] == "2031-01-01"
    flow = Import(owner, table).until("options")
    assert flow.page.select("[name=widens_dates]")
    flow.finish(widens_dates="1")
    assert everyone(local)["Ada"]["ends"] == "2032-01-01"


def test_a_workbook_goes_the_same_way_and_its_cells_stay_text(local):
    name = "<script>alert(1)</script>{{7*7}}"
    rows = [
        ["Our staff"],
        [],
        ["Full name", "Leaving date", "<b>"],
        [name, date(2031, 4, 3), "<i>"],
    ]
    flow = Import(local.owner(), saved(workbook(Staff=rows)))
    assert not flow.page.select("main b, main i")
    assert name in flow.until("apply", **{"column-2": "ignore"}).words
    flow.finish()
    assert everyone(local)[name]["ends"] == "2031-04-03"


def test_a_rename_is_not_hidden_among_routine_notes(local):
    owner, rows = local.owner(), "".join(f"{n},Person {n},\n" for n in range(8))
    import_list(owner, f"id,name,enabled\n{rows}9,Ada Lee,yes\n")
    local.call("POST", f"people/{everyone(local)['Ada Lee']['id']}/cards", {"number": "111222"})
    namesakes = "".join(f"{n},Sam Lee,yes\n" for n in range(20, 28))
    flow = Import(owner, f"id,name,enabled\n{rows}9,Ada Lee-Tan,yes\n{namesakes}")
    flow.until("apply", **{f"same-{everyone(local)['Ada Lee']['id']}": "yes"})
    first, *_, last = flow.page.select("[aria-labelledby=people] details")
    assert first.has_attr("open") and len(first.select("li")) > 5
    assert "Ada Lee-Tan" in first.text and "Person 0" not in first.text
    assert not last.has_attr("open") and "Person 0" in last.text


def test_a_note_of_an_unknown_kind_comes_first():
    found = [Note(2, "Ada", code, "") for code in ("erased", "no-group", "unheard-of")]
    assert [note.code for note in notes.important(found)] == ["unheard-of", "no-group"]


def test_a_remembered_order_of_dates_can_be_changed_in_the_preview(local):
    import_list(local.owner(), "name,ends\nAda,03/04/2031\n", date_order="day_first")
    flow = Import(local.owner(), "name,ends\nAda,05/06/2031\n").send()
    assert "2031-06-05" in flow.words
    assert "2031-05-06" in flow.follow(flow.form("answers").send()).words
    flow.finish()
    assert everyone(local)["Ada"]["ends"] == "2031-05-06"


@pytest.mark.parametrize("leavers", ["listed", "nobody"])
def test_who_has_left_is_asked_before_their_card_is_a_mistake(local, leavers):
    import_list(local.owner(), "id,name,card\n1,Ben,111222\n")
    flow = Import(local.owner(), "id,name,card\n2,Cy,111222\n").until("options")
    flow.send(leavers=leavers)
    assert flow.step == ("apply" if leavers == "listed" else None)
