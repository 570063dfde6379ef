"""A list hands nobody's access, face or name to another, and a leaver's card to a joiner."""

import pytest

from in_process_door import InProcessDoor
from listing import by_name, codes, everything, imported, refusal


def first_added(local, text):
    return imported(local, text)["added"][0]["id"]


@pytest.mark.parametrize(
    "text",
    [
        "id,name,email\n0130,Katja Costa,new@x.org",
        "id,name,email\n0130,katja costa,",
        'id,name\n0130,"Costa, Katja"',
        "id,first name,last name\n0130,,Costa",
    ],
)
def test_a_new_id_does_not_lift_a_revocation_by_hand(local, text):
    local.change(first_added(local, "id,name,email\n0030,Katja Costa,k@x.org"), revoked=True)
    result = imported(local, text)
    assert (result["added"], codes(result)) == ([], ["revoked-name"])


def test_a_namesake_joins_beside_the_row_of_one_who_was_revoked(local):
    local.change(katja := first_added(local, "id,name\n30,Katja Costa"), revoked=True)
    result = imported(local, "id,name\n130,Katja Costa\n30,Katja Costa", other=katja)
    assert [x["name"] for x in result["added"]] == ["Katja Costa (130)"]
    assert imported(local, "id,name\n130,Katja Costa")["unchanged"] == 1


@pytest.mark.parametrize(
    ("row", "added", "notes"),
    [
        ("Ada Lee,new@x.org,0111222", 0, ["erased"]),
        ("Ada King,ada@x.org,111222", 0, ["erased"]),
        ("Adah B. Lee,new@x.org,111222", 0, ["erased"]),
        ("Ada Lee,new@x.org,333444", 1, ["erased-name"]),
        ("Ben Tan,new@x.org,111222", 1, []),
    ],
)
def test_an_erased_person_under_a_new_id(local, row, added, notes):
    ada = first_added(local, "id,name,email,card\n8,Ada Lee,ada@x.org,111222")
    local.call("DELETE", f"people/{ada}")
    result = imported(local, f"id,name,email,card\n108,{row}")
    assert (len(result["added"]), codes(result)) == (added, notes)


@pytest.mark.parametrize(
    ("row", "is_asked"),
    [
        ("12,Jürgen Köhler,jm@x.org,111222,2020-01-31", False),
        ("12,Jürgen Köhler,j.koehler@x.org,111222,2020-01-31", False),
        ("12,Jürgen Köhler,,,", False),
        ("12,Jörg Müller,jm@x.org,,", False),
        ("12,Anna Müller,,,", True),
        ("12,Jürgen Köhler,sales@x.org,111222,2020-01-31", True),
        ("12,Jürgen Köhler,j.koehler@x.org,333444,2020-01-31", True),
        ("12,Jürgen Köhler,j.koehler@x.org,111222,2021-01-31", True),
        (",Jürgen Köhler,jm@x.org,333444,", True),
    ],
)
def test_a_rename_is_asked_about_if_anything_else_contradicts(local, row, is_asked):
    head = "id,name,email,card,starts\n"
    id = first_added(local, f"{head}12,Jürgen Müller,jm@x.org,111222,2020-01-31")
    local.call("POST", f"people/{id}/pin", {})
    if is_asked:
        assert id in refusal(local, head + row)
    else:
        assert codes(imported(local, head + row)) == ["renamed"]


@pytest.mark.parametrize(
    "text",
    [
        "id,given name,surname\n1,,Adler\n2,Ben,",
        "id,surname\n1,Adler\n2,Adler",
        "id,given name\n1,Clara\n2,Benjamin",
        "id,name\n1,Adler\n2,Adler",
        "email,surname\nc@x.org,Adler\nb@x.org,Adler",
    ],
)
def test_part_of_a_name_renames_nobody(local, text):
    clara = first_added(local, "id,name,email\n1,Clara Adler,c@x.org\n2,Ben Adler,b@x.org")
    local.call("POST", f"people/{clara}/pin", {})
    before = everything(local)
    assert imported(local, text)["unchanged"] == 2
    assert everything(local) == before


@pytest.mark.parametrize("is_earlier", [False, True])
@pytest.mark.parametrize(
    "ben", ["", "1,Ben,no,,", "1,Ben,no,,111222", "1,Ben,yes,2001-01-31,111222"]
)
def test_a_leavers_card_passes_to_a_joiner(local, tmp_path, ben, is_earlier):
    head, door = "id,name,enabled,ends,card\n", InProcessDoor(local, tmp_path / "front")
    imported(local, f"{head}1,Ben,yes,,111222")
    if is_earlier:
        imported(local, f"{head}3,Di,yes,,\n{ben}", leavers="listed")
    text = f"{head}{ben}\n2,Cy,yes,,111222"
    assert "card-passed" in codes(imported(local, text, leavers="listed"))
    assert [by_name(local)[name]["cards"] for name in ("Ben", "Cy")] == [0, 1]
    assert door.sync().present(card="111222") == "card"
    before = everything(local)
    imported(local, text, leavers="listed")
    assert everything(local) == before
    imported(local, f"{head}1,Ben,yes,never,111222", leavers="listed")
    assert [by_name(local)[name]["cards"] for name in ("Ben", "Cy")] == [1, 0]


def test_a_card_stays_with_one_who_has_access_or_may_be_slipping_back_in(local):
    ben = first_added(local, "id,name,card\n1,Ben Adler,111222")
    assert "Ben Adler" in refusal(local, "id,name,card\n2,Cy Tan,111222")
    local.change(ben, revoked=True)
    assert codes(imported(local, "id,name,card\n2,Benny Adler,111222")) == ["revoked-name"]
    assert codes(imported(local, "id,name,card\n2,Cy Tan,111222")) == ["card-passed"]


def test_a_third_namesake_is_told_apart_too(local):
    imported(local, "id,name\n1,Sam Lee\n2,Sam Lee")
    assert imported(local, "id,name\n3,Sam Lee")["added"][0]["name"] == "Sam Lee (3)"


def test_a_missing_group_is_named_once(local):
    rows = [f"Person {number},{'Lab' if number % 2 else 'Shed'}" for number in range(70)]
    detail = refusal(local, "\n".join(["name,groups", *rows]))
    assert (detail.count("Lab"), detail.count("Shed")) == (1, 1)


def test_a_list_says_when_it_undoes_groups_that_were_changed_by_hand(local):
    lab = local.call("POST", "groups", {"name": "Lab", "doors": [], "hours": ["always"]})["id"]
    members = "name,groups\nAda,Members"
    local.change(first_added(local, members), groups=[lab])
    assert codes(imported(local, members)) == ["groups-replaced"] * 2
    assert codes(imported(local, "name,groups\nAda,Lab")) == []
    assert codes(imported(local, members)) == []


@pytest.mark.parametrize("name", ["Kimberly Bannedson", "Kim Wedded"])
@pytest.mark.parametrize(("old", "new"), [("1011", "1023"), ("1011", ""), ("", "")])
@pytest.mark.parametrize("is_erased", [False, True])
def test_a_new_name_at_the_same_address_does_not_get_back_in(local, name, old, new, is_erased):
    head = "id,name,email,card\n"
    kim = first_added(local, f"{head}{old},Kim Bannedson,kim@x.org,111222")
    local.change(kim, revoked=True)
    if is_erased:
        local.call("DELETE", f"people/{kim}")
    result = imported(local, f"{head}{new},{name},KIM@x.org,333444")
    assert (result["added"], codes(result)) == ([], ["erased" if is_erased else "revoked-email"])


def test_only_another_name_joins_at_the_address_and_beside_the_row_of_one_who_was_revoked(local):
    kim = "id,name,email\n1,Kim Lee,home@x.org"
    local.change(first_added(local, kim), revoked=True, email="kim@x.org")
    assert codes(imported(local, "id,name,email\n2,Tom Lee,home@x.org")) == ["revoked-email"]
    assert imported(local, f"{kim}\n2,Kimmy Lee,home@x.org")["added"] == []
    assert len(imported(local, f"{kim}\n2,Tom Tan,home@x.org")["added"]) == 1


def test_a_row_is_told_that_its_id_was_an_erased_persons(local):
    local.call("DELETE", f"people/{local.add('Ada Lee', external_id='E77')}")
    (note,) = imported(local, "id,name\nE77,Ben Tan")["notes"]
    assert note["code"] == "erased" and "E77" in note["sentence"]


MEMBERS = "id,name,status,email,card\n"


@pytest.mark.parametrize("before", ["Active", "Cancelled", "revoked by hand"])
@pytest.mark.parametrize(
    ("old", "new"),
    [(",111222", "n@x.org,111222"), (",", ",111222")],
)
def test_someone_who_rejoins_under_a_new_id_keeps_their_record(local, before, old, new):
    is_banned = before == "revoked by hand"
    status = "Active" if is_banned else before
    beth = first_added(local, f"{MEMBERS}1002,Beth Married,{status},b@x.org,111222")
    if is_banned:
        local.change(beth, revoked=True)
    text = f"{MEMBERS}1002,Beth Married,Cancelled,{old}\n1060,Beth Married,Active,{new}"
    assert "rejoined" in codes(imported(local, text, leavers="listed"))
    found = [(x["id"], x["external_id"], x["revoked"], x["cards"]) for x in local.get("people")]
    assert found == [(beth, "1060", is_banned, 1)]
    state = everything(local)
    imported(local, text, leavers="listed")
    assert everything(local) == state
    imported(local, text.replace("Active", "Cancelled"))
    assert [x["revoked"] for x in local.get("people")] == [True]


def test_a_first_list_adds_one_person_for_both_rows_unless_they_were_erased(local):
    text = f"{MEMBERS}1,Beth Lee,Cancelled,,111222\n2,Beth Lee,Active,,111222"
    assert [x["external_id"] for x in imported(local, text)["added"]] == ["2"]
    local.call("DELETE", f"people/{local.add('Cy Tan', external_id='3')}")
    text = f"{MEMBERS}3,Cy Tan,Cancelled,,333444\n4,Cy Tan,Active,,333444"
    assert imported(local, text)["added"] == []


def test_namesakes_are_not_taken_for_one_who_rejoined(local):
    text = f"{MEMBERS}1,Sam Lee,Active,s@x.org,\n2,Sam Lee,Active,s@x.org,"
    imported(local, text)
    imported(local, text.replace("Active", "Cancelled", 1))
    imported(local, f"{MEMBERS}2,Sam Lee,Cancelled,s@x.org,\n3,Sam Lee,Active,other@x.org,")
    assert [x["revoked"] for x in local.get("people")] == [True, True, False]


def test_a_namesake_at_the_same_address_inherits_nothing(local):
    father = first_added(local, f"{MEMBERS}1,Sam Lee,Active,s@x.org,111222")
    text = f"{MEMBERS}1,Sam Lee,Cancelled,s@x.org,\n2,Sam Lee,Active,s@x.org,333444"
    assert father in refusal(local, text)
    assert "Line 2" in refusal(local, text.replace("Cancelled", "Active"), same=father)
    imported(local, text, other=father)
    assert imported(local, text)["unchanged"] == 2
    assert {x["id"] == father: x["revoked"] for x in local.get("people")} == {
        True: True,
        False: False,
    }


@pytest.mark.parametrize("status", ["Active", "Left"])
@pytest.mark.parametrize(
    "row", ["Max Wood,{},m@x.org,", "M. Wood,{},,111222", "Mo,{},m@x.org,111222"]
)
def test_a_row_with_a_new_id_and_two_of_someones_marks_is_asked_about(local, row, status):
    id = first_added(local, f"{MEMBERS}139,Max Wood,Active,m@x.org,111222")
    local.change(id, ends="2001-01-31")
    text = f"{MEMBERS}601,{row.format(status)}"
    assert id in refusal(local, text)
    imported(local, text, same=id)
    found = [(x["id"], x["external_id"], x["ends"], x["revoked"]) for x in local.get("people")]
    assert found == [(id, "601", "2001-01-31", status == "Left")]
    assert imported(local, text)["unchanged"] == 1


def test_rejoining_leaves_no_lost_card_in_use(local):
    imported(local, f"{MEMBERS}1,Beth Lee,Active,b@x.org,111222")
    text = f"{MEMBERS}1,Beth Lee,Cancelled,b@x.org,lost\n2,Beth Lee,Active,b@x.org,"
    assert "lost" in refusal(local, text)
