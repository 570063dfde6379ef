"""A row with a new id may be someone who is here: shut out by hand, mistyped or rehired."""

import pytest

from facevote_console.importers.lists import importing, wording
from facevote_console.importers.lists.choices import Choices
from listing import by_name, codes, everything, imported, refusal
from restores import back_up, restore

HEAD = "Staff no;First name;Last name;E-mail;Department;Leaving date;Status;Card\n"
KIM = "E111;Kim;Park;kim.park@ex.org;Staff;;{};042:20111\n"
NEW_KIM = "E211;Kim;Park;kim.park2@ex.org;Staff;;Active;042:33000\n"
CARL = "E103;Carl;Weber;carl@ex.org;Staff;{};{};042:20103\n"
NEW_CARL = "E203;Carl;Weber;carl@ex.org;Staff;{};Active;042:20203\n"


@pytest.fixture
def first(local):
    """Import a first list, and return the id of its person."""
    return lambda text: imported(local, text, column="Department=ignore")["added"][0]["id"]


def people(local):
    return [(x["external_id"], x["revoked"], x["ends"]) for x in local.get("people")]


def assert_settled(local, text):
    before = everything(local)
    result = imported(local, text)
    assert everything(local) == before
    return result


@pytest.mark.parametrize("is_same", [True, False])
@pytest.mark.parametrize("by_hand", [{"revoked": True}, {"ends": "2001-01-31"}])
def test_a_namesake_of_someone_shut_out_by_hand_is_asked_about_once(local, first, by_hand, is_same):
    local.change(kim := first(HEAD + KIM.format("Active")), **by_hand)
    text = HEAD + KIM.format("Left") + NEW_KIM
    question = refusal(local, text)
    assert all(x in question for x in (kim, "E111", "E211", "by hand"))
    imported(local, text, **{"same" if is_same else "other": kim})
    if is_same:
        assert people(local) == [("E211", "revoked" in by_hand, by_hand.get("ends"))]
    else:
        assert people(local) == [("E111", True, by_hand.get("ends")), ("E211", False, None)]
    assert_settled(local, text)


@pytest.mark.parametrize("row", [KIM.format("Active"), KIM.format("Left"), ""])
def test_an_ordinary_namesake_joins_unasked(local, first, row):
    first(HEAD + KIM.format("Active"))
    assert [x["name"] for x in imported(local, HEAD + row + NEW_KIM)["added"]] == [
        "Kim Park (E211)"
    ]


@pytest.mark.parametrize(
    ("cells", "after"), [("Left,", (True, None)), ("Active,2001-01-31", (False, "2001-01-31"))]
)
def test_a_leavers_mistyped_id_is_asked_about(local, cells, after):
    head = "id,name,status,ends\n"
    rae = imported(local, f"{head}E118,Rae Dunn,Active,")["added"][0]["id"]
    text = f"{head}E181,Rae Dunn,{cells}"
    assert all(x in refusal(local, text) for x in (rae, "E118", "E181"))
    assert len(imported(local, text, other=rae, dry_run=True)["added"]) == 1
    assert len(imported(local, f"{text}\nE118,Rae Dunn,Active,", dry_run=True)["added"]) == 1
    imported(local, text, same=rae)
    assert people(local) == [("E181", *after)]
    assert_settled(local, text)


def test_an_id_that_is_put_right_makes_no_second_person(local):
    head = "id,name,status\n"
    rae = imported(local, f"{head}E118,Rae Dunn,Active")["added"][0]["id"]
    imported(local, f"{head}E181,Rae Dunn,Left", same=rae)
    text = f"{head}E118,Rae Dunn,Left"
    assert "once had this id" in refusal(local, text)
    imported(local, text, same=rae)
    assert people(local) == [("E118", True, None)]
    assert_settled(local, text)


def test_one_answer_does_not_settle_two_rows_in_doubt(local, first):
    carl = first(HEAD + CARL.format("", "Left"))
    renamed = "E103;Otto;Braun;otto@ex.org;Staff;;Left;\n"
    assert "Take one of them out" in refusal(local, HEAD + renamed + NEW_CARL.format(""), same=carl)


@pytest.mark.parametrize("old", [("", "Left"), ("2001-01-31", "Active")])
def test_a_rehire_with_a_new_card_rejoins(local, first, old):
    carl = first(HEAD + CARL.format(*old))
    text = HEAD + CARL.format(*old) + NEW_CARL.format("never")
    asked = (
        "(id E203) would be new, but has the name and the e-mail address of Carl Weber (id E103)"
    )
    assert asked in refusal(local, text)
    assert codes(imported(local, text, same=carl)) == ["earlier-id", "rejoined"]
    assert people(local) == [("E203", False, None)]
    assert by_name(local)["Carl Weber"]["cards"] == 1
    assert codes(assert_settled(local, text)) == ["earlier-id"]


def test_a_rehire_stays_revoked_by_hand(local, first):
    local.change(carl := first(HEAD + CARL.format("", "Active")), revoked=True)
    imported(local, HEAD + CARL.format("", "Left") + NEW_CARL.format(""), same=carl)
    assert people(local) == [("E103", True, None)]


def test_a_blank_status_does_not_take_the_place_of_a_row_that_bars(local, first):
    carl = first(HEAD + CARL.format("", "Active"))
    text = HEAD + CARL.format("", "Left") + NEW_CARL.format("").replace("Active", "")
    assert "Take one of them out" in refusal(local, text, same=carl)


def test_a_rejoiners_old_end_is_noted_until_it_is_lifted(local, first):
    old = HEAD + CARL.format("2001-01-31 17:00", "Left")
    carl = first(old)
    for answers in ({"same": carl}, {}):
        notes = imported(local, old + NEW_CARL.format(""), **answers)["notes"]
        (sentence,) = (x["sentence"] for x in notes if x["code"] == "old-end")
        assert "“never”" in sentence and "31 Jan" in sentence and "2001-01" not in sentence
    assert codes(imported(local, old + NEW_CARL.format("never"))) == ["earlier-id"]
    assert people(local) == [("E203", False, None)]


def test_only_a_restored_site_speaks_of_a_restore(local):
    local.call("DELETE", f"people/{local.add('Ada Lee')}")
    assert "restore" not in imported(local, "name\nAda Lee")["notes"][0]["sentence"]
    restore(local, back_up(local))
    assert "restore" in imported(local, "name\nAda Lee")["notes"][0]["sentence"]


SAM = "Staff no,Full name,E-mail,Status,Card\nE1,Sam Lee,,{},042:100\n"
SAM_AGAIN = SAM.format("left") + "E10,Sam Lee,,active,042:111\n"


def test_a_leaver_with_a_new_card_rejoins_by_an_answer_that_was_not_asked_for(local):
    sam = imported(local, SAM.format("active"))["added"][0]["id"]
    imported(local, SAM.format("left"))
    assert "also the row" in refusal(local, SAM_AGAIN + "E11,Sam Lee,,active,\n", same=sam)
    result = imported(local, SAM_AGAIN, same=sam)
    assert "rejoined" in codes(result) and "not used" not in str(result["remarks"])
    assert people(local) == [("E10", False, None)]
    assert_settled(local, SAM_AGAIN)


def test_an_answer_that_fits_no_row_is_named(local):
    sam = imported(local, SAM.format("active"))["added"][0]["id"]
    remarks = str(imported(local, SAM.format("active"), same="E1", other=sam)["remarks"])
    assert "“E1” was not used" in remarks and "Sam Lee was not used" in remarks


def test_the_command_tells_a_leaver_from_a_joiner(local, tmp_path):
    path = tmp_path / "list.csv"
    path.write_text("id,name,status,ends\n1,Al,active,\n2,Bob,left,\n3,Cy,active,2001-01-31\n")
    assert list(wording.report(importing.preview(local.site, path, Choices())))[1:4] == [
        "Added: Al.",
        "Added with an end: Cy until 2001-01-31.",
        "Added as revoked, with no access: Bob.",
    ]


def test_a_leaver_rejoins_once_they_are_given_the_new_id_by_hand(local):
    sam = imported(local, SAM.format("active"))["added"][0]["id"]
    imported(local, SAM.format("left"))
    local.change(sam, external_id="E10")
    imported(local, SAM_AGAIN.replace("E1,Sam Lee,,left,042:100\n", ""))
    assert people(local) == [("E10", False, None)]
