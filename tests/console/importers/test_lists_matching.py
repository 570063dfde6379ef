"""Whose each row of a list is, also after renames, erasures and restores."""

import random

import pytest

from consoles import traces
from in_process_door import InProcessDoor
from listing import by_name, codes, everything, imported, refusal, send
from restores import back_up, restore


def with_pin(local, name, **more):
    id = local.add(name, **more)
    local.call("POST", f"people/{id}/pin", {})
    return id


def test_ids_are_unique_and_a_family_may_share_an_address(local):
    ada = local.add("Ada", external_id="007", email="lees@x.org")
    ben = local.add("Ben", email="lees@x.org")
    assert local.api.patch(f"people/{ben}", json={"external_id": "7"}).status_code == 409
    assert local.api.patch(f"people/{ben}", json={"email": "lees"}).status_code == 400
    assert [x["id"] for x in local.get("people", q="007")] == [ada]
    assert len(local.get("people", q="LEES@")) == 2
    assert local.change(ada, external_id=None, email="")["email"] is None
    assert local.change(ben, external_id="7")["external_id"] == "7"


@pytest.mark.parametrize("here", ["Pat_Témp", "PAT TEMP", "pat-temp", "Pat\u200e Temp"])
def test_another_spelling_is_the_same_name(local, here):
    pat = local.add(here)
    imported(local, "id,name,ends\n1,Pat Temp,2030-01-31\n")
    assert [(x["id"], x["ends"]) for x in local.get("people")] == [(pat, "2030-01-31")]


def test_two_whom_only_an_accent_tells_apart_are_each_found(local):
    local.add("Jose")
    local.add("José")
    imported(local, "name,revoked\nJosé,yes\nJose,no\n")
    assert {x: y["revoked"] for x, y in by_name(local).items()} == {"Jose": False, "José": True}


def test_namesakes_get_names_that_stay(local):
    imported(local, "id,name\n1,Sam Lee\n")
    text = "id,name\n3,Sam Lee\n2,Sam Lee\n1,Sam Lee\n"
    imported(local, text)
    assert list(by_name(local)) == ["Sam Lee", "Sam Lee (2)", "Sam Lee (3)"]
    local.change(by_name(local)["Sam Lee (2)"]["id"], name="Sam Lee in Sales")
    assert imported(local, text)["unchanged"] == 3
    refusal(local, "name,revoked\nSam Lee,no\n")
    assert imported(local, "name\nSam Lee (3)\n")["unchanged"] == 1
    assert imported(local, text)["unchanged"] == 3


def test_namesakes_are_never_matched_by_name(local):
    with_pin(local, "Sam Lee")
    refusal(local, "id,name\n1,Sam Lee\n2,Sam Lee\n")
    refusal(local, "name,town\nSam Lee,Leeds\nSam Lee,York\n")


def test_namesakes_with_addresses_and_a_family_with_one(local):
    text = "name,email\nSam Lee,a@x.org\nSam Lee,b@x.org\nKim Lee,b@x.org\n"
    assert len(imported(local, text)["added"]) == 3
    assert imported(local, text)["unchanged"] == 3
    text += "Jo Lee,a@x.org\n"
    assert len(imported(local, text, other=by_name(local)["Sam Lee (1)"]["id"])["added"]) == 1
    assert imported(local, text)["unchanged"] == 4


def test_an_address_finds_someone_who_married_but_not_their_child(local):
    ada = with_pin(local, "Ada Lee", email="home@x.org")
    imported(local, "name,email\nAda King,HOME@x.org\n")
    assert by_name(local)["Ada King"]["id"] == ada
    child = "name,email\nBen King,home@x.org\n"
    assert ada in refusal(local, child)
    imported(local, child, other=ada)
    assert not by_name(local)["Ben King"]["has_pin"]


def test_someone_with_another_id_can_be_someone_else(local):
    ada = local.add("Ada Lee", external_id="1", email="ada@x.org", ends="2030-01-31")
    result = imported(local, "id,name,email,ends\n2,Ada Lee,ada@x.org,2031-01-31\n", other=ada)
    assert ([x["name"] for x in result["added"]], result["changed"]) == (["Ada Lee (2)"], [])


def test_two_people_swap_names(local):
    ada, ben = (x["id"] for x in imported(local, "id,name\n1,Ada\n2,Ben\n")["added"])
    imported(local, "id,name\n1,Ben\n2,Ada\n")
    assert {name: x["id"] for name, x in by_name(local).items()} == {"Ada": ben, "Ben": ada}


def test_an_id_that_is_used_again_hands_on_no_pin_unasked(local):
    ada = with_pin(local, "Ada Lee", external_id="1")
    assert codes(imported(local, "id,name\n1,Ada King\n")) == ["renamed"]
    text = "id,name\n1,Zed Quill\n"
    assert ada in refusal(local, text)
    assert imported(local, text, same=ada, dry_run=True)["added"] == []
    imported(local, text, other=ada, leavers="listed")
    found = [(x["external_id"], x["has_pin"], x["revoked"]) for x in local.get("people")]
    assert found == [(None, True, True), ("1", False, False)]
    assert imported(local, text)["unchanged"] == 1


@pytest.mark.parametrize("left", [{"revoked": True}, {"ends": "2001-01-31"}])
def test_a_leavers_id_brings_their_pin_back_for_nobody_else(local, left):
    john = with_pin(local, "John Smith", external_id="1")
    local.change(john, **left)
    assert john in refusal(local, "id,name,ends\n1,John Doe,2040-01-31\n")


@pytest.mark.parametrize("is_erased", [True, False])
def test_a_new_id_does_not_bring_back_the_same_name_with_the_same_address(local, is_erased):
    ada = local.add("Ada Lee", external_id="1", email="ada@x.org")
    local.change(ada, revoked=True)
    if is_erased:
        local.call("DELETE", f"people/{ada}")
    assert imported(local, "id,name,email\n2,Ada Lee,ada@x.org\n")["added"] == []


def test_ids_that_two_people_swap(local):
    ada, ben = with_pin(local, "Ada", external_id="1"), with_pin(local, "Ben", external_id="2")
    imported(local, "id,name\n2,Ada\n1,Ben\n", other=[ada, ben])
    assert [(x["id"], x["external_id"]) for x in local.get("people")] == [(ada, "2"), (ben, "1")]


ROWS = ["name\nada_quill", "id,name\n0042,Someone", "email,name\nQ@x.org,Someone", "name\nAda Reed"]


@pytest.mark.parametrize("is_erased", [True, False])
def test_nobody_comes_back_who_was_erased_or_renamed_and_revoked(local, is_erased):
    ada = local.add("Ada Quill", external_id="42", email="q@x.org")
    local.change(ada, name="Ada Reed")
    local.change(ada, name="Banned", external_id="43", email=None, revoked=True)
    if is_erased:
        local.call("DELETE", f"people/{ada}")
        assert not traces(local.root, b"Quill", b"quill", b"q@x.org")
    for text in ROWS:
        assert codes(imported(local, text)) == ["erased" if is_erased else "former-name"]
    assert local.get("people", revoked=False) == []
    result = imported(local, "id,name\n44,Ada Quill\n")
    expected = (1, ["erased-name"]) if is_erased else (0, ["revoked-name"])
    assert (len(result["added"]), codes(result)) == expected
    local.add("Ada Reed")
    assert len(imported(local, "name,ends\nAda Reed,2030-01-31\n")["changed"]) == 1


def test_a_rename_by_hand_makes_no_second_person_and_is_not_undone(local):
    bob = imported(local, "name\nBob Smith\n")["added"][0]["id"]
    local.change(bob, name="Robert Smith")
    imported(local, "name,revoked\nBob Smith,yes\n")
    assert [(x["name"], x["revoked"]) for x in local.get("people")] == [("Robert Smith", True)]


def test_a_restore_lets_no_list_undo_what_was_done_by_hand(local):
    head = "name,enabled,ends,card\n"
    imported(local, f"{head}Ada,no,,\nBen,no,,\nCy,yes,2030-01-31,\nDi,yes,,\nEd,yes,,\n")
    backup = back_up(local)
    imported(local, f"{head}Cy,yes,2032-01-31,\nEd,yes,,111222\nFlo,yes,,\nGus,yes,,\n")
    ids = {name: person["id"] for name, person in by_name(local).items()}
    local.change(ids["Ada"], revoked=True)
    local.change(ids["Cy"], ends="2031-01-31")
    local.change(ids["Di"], name="Diana", revoked=True)
    local.call("DELETE", f"keys/{local.sql('SELECT id FROM keys')[0][0]}")
    local.call("DELETE", f"people/{ids['Flo']}")
    local.change(ids["Gus"], revoked=True)
    restore(local, backup)
    rows = [f"{name},yes,," for name in ("Ada", "Ben", "Diana", "Flo", "Gus")]
    result = imported(local, head + "\n".join([*rows, "Cy,yes,2032-01-31,", "Ed,yes,,111222"]))
    assert result["added"] == []
    assert [(x["name"], x["fields"]) for x in result["changed"]] == [("Ben", ["revoked"])]


def test_after_a_site_is_lost_no_list_lifts_a_revocation(local):
    ada = imported(local, "name,enabled\nAda,no\n")["added"][0]["id"]
    backup = back_up(local)
    local.change(ada, revoked=True)
    restore(local, backup, witness="the door")
    assert codes(imported(local, "name,enabled\nAda,yes\n")) == ["revoked-by-hand"]


@pytest.mark.parametrize("seed", range(4))
def test_any_list_can_be_repeated_and_lifts_nothing_done_by_hand(local, seed):
    """The names, ids and addresses are so few that they meet in every way."""
    chance = random.Random(seed)
    cells = [
        ["", "", "1", "02", "3", "4", "5"],
        ["Sam Lee", "sam_lee", "Sam King", "Kim Lee", "Zoë Ray", "Zoe Ray", "Sam Lee (1)", "Bo"],
        ["", "", "a@x.org", "b@x.org", "c@x.org"],
        ["", "yes", "yes", "no"],
        ["", "2001-01-31", "2040-01-31"],
    ]
    banned, applied = set(), 0
    for _ in range(15):
        rows = [",".join(map(chance.choice, cells)) for _ in range(chance.randint(1, 3))]
        text = "\n".join(["id,name,email,enabled,ends", *rows])
        everyone = [person["id"] for person in local.get("people")]
        same = [id for id in everyone if chance.random() < 0.5]
        choices = {"same": same, "other": sorted({*everyone} - {*same}), "ends_many": True}
        choices["leavers"] = chance.choice(["nobody", "listed"])
        response = send(local, text, **choices)
        assert response.status_code in (200, 400), text
        if response.status_code == 400:
            continue
        applied += 1
        before = everything(local)
        send(local, text, **choices)
        # A row that was passed over may find its person, once the others have changed theirs.
        assert everything(local) == before or "former-name" in codes(response.json()), text
        assert banned <= {person["id"] for person in local.get("people", revoked=True)}
        if everyone and chance.random() < 0.2:
            banned.add(local.change(chance.choice(everyone), revoked=True)["id"])
    assert applied >= 3


FIRST = "Ada Ben Cy Di Ed Flo Gus Hana Ines José Kim Li Mara Noor Omar Pat Ravi Sam Tomas Zoë"
LAST = [
    f"{start}{end}"
    for start in ("Ash", "Brook", "Ham", "Mill", "Nor", "Okaf", "Stan", "Wes")
    for end in ("by", "field", "ford", "ley", "ton")
]


@pytest.mark.slow
def test_six_monthly_lists_of_500(local, tmp_path):
    """There are 800 names, so that many are shared. Each card says whom the door takes it for."""
    chance, door = random.Random(6), InProcessDoor(local, tmp_path / "front")
    names, members, banned = {}, set(), set()

    def join(count):
        for _ in range(count):
            number = len(names) + 1
            names[number] = f"{chance.choice(FIRST.split())} {chance.choice(LAST)}"
            members.add(number)

    join(500)
    ids = {}
    for _ in range(6):
        disabled = set(chance.sample(sorted(members), 5))
        rows = [
            f"{x:04},{names[x]},{'no' if x in disabled else 'yes'},{700000 + x}"
            for x in chance.sample(sorted(members), len(members))
        ]
        text = "\n".join(["Employee ID,Full name,Enabled,Card number", *rows])
        result = imported(local, text, leavers="listed")
        ids |= {int(person["external_id"]): person["id"] for person in result["added"]}
        door.sync()
        assert {x for x in names if door.admits(ids[x])} == members - disabled - banned
        found = {x["id"]: x["name"] for x in local.get("people", limit=1000)}
        assert len(found) == len(names)
        assert all(found[ids[x]].partition(" (")[0] == names[x] for x in members)
        before = everything(local)
        imported(local, text, leavers="listed")
        assert everything(local) == before

        local.change(ids[culprit := chance.choice(sorted(members))], revoked=True)
        banned.add(culprit)
        gone = sorted(names.keys() - members)
        members -= set(chance.sample(sorted(members), 25))
        for number in chance.sample(sorted(members), 10):
            names[number] = f"{names[number].split()[0]} {chance.choice(LAST)}"
        members |= set(chance.sample(gone, min(5, len(gone))))
        join(500 - len(members))


@pytest.mark.parametrize("longer", ["2030-12-31", None])
def test_no_list_lengthens_an_end_that_was_extended_and_then_cut_short(local, longer):
    ada = imported(local, "name,ends\nAda,2030-01-01\n")["added"][0]["id"]
    local.change(ada, ends=longer)
    local.change(ada, ends="2030-01-06")
    assert codes(imported(local, "name,ends\nAda,2030-12-31\n")) == ["dates-by-hand"]
    assert local.get(f"people/{ada}")["ends"] == "2030-01-06"


@pytest.mark.parametrize(
    ("here", "listed"),
    [
        ("Nora Newbie", "Newbie, Nora"),
        ("Newbie, Nora", "Nora Newbie"),
        ("Zoë van Lee", "VAN LEE,Zoe"),
        ("Sam Lee, Jr.", "Lee, Sam, Jr."),
    ],
)
def test_last_name_first_is_the_same_name(local, here, listed):
    id = with_pin(local, here)
    refusal(local, f'name,enabled\n"{listed}",no\n"{here}",yes')
    imported(local, f'name,enabled\n"{listed}",no')
    assert [(x["id"], x["name"], x["revoked"]) for x in local.get("people")] == [(id, here, True)]
    local.change(id, name="Another Name")
    assert imported(local, f'name,enabled\n"{listed}",no')["added"] == []


def test_a_namesake_with_the_last_name_first_is_told_apart(local):
    text = 'id,name\n1,Sam Lee\n2,"Lee, Sam"'
    assert [x["name"] for x in imported(local, text)["added"]] == ["Sam Lee (1)", "Lee, Sam (2)"]
    assert imported(local, 'id,name\n1,"Lee, Sam"\n2,Sam Lee')["unchanged"] == 2
    refusal(local, "name,enabled\nSam Lee,no")


@pytest.mark.parametrize("listed", ["Erased, Finn", "ERASED Finn"])
def test_no_order_of_their_name_brings_back_the_erased(local, listed):
    local.call("DELETE", f"people/{local.add('Finn Erased')}")
    result = imported(local, f'name,enabled\n"{listed}",yes')
    assert (result["added"], codes(result)) == ([], ["erased"])


@pytest.mark.parametrize("listed", ["NEWBIE Nora", "Newbie, Nora J.", "NEWBIE Nora Jane"])
def test_a_barred_row_with_nearly_someones_name_is_asked_about(local, listed):
    nora, text = local.add("Nora Newbie"), f'name,enabled\n"{listed}",no'
    assert nora in refusal(local, text)
    assert len(imported(local, text, other=nora, dry_run=True)["added"]) == 1
    imported(local, text, same=nora)
    assert [(x["id"], x["revoked"]) for x in local.get("people")] == [(nora, True)]
    assert imported(local, text)["unchanged"] == 1
