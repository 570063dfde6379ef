"""Photos find their people, and make nobody unasked."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consoles import ADA, BEN, CARL, STRANGER, photo
from facevote_console.importers.directory import Directory, everyone
from facevote_console.importers.photo_sets import sort_paths
from facevote_console.importers.placing import match
from facevote_console.importers.spellings import name_spellings
from facevote_console.importers.standalone import import_standalone
from facevote_console.site.core import TERMINAL
from imports import Import, import_list
from support import refusal, run

LIST = "id,name,email,groups,ends\nE123,Pat Temp,pat@example.org,Members,2031-01-31\n"


def folders(**people):
    return {f"{name}/{n}.png": photo(face, n) for name, face in people.items() for n in (1, 2)}


def listed(local):
    return {each["name"]: each for each in local.get("people")}


def faces(local):
    return {name: each["photos"] for name, each in listed(local).items()}


def whose(local, *paths):
    """Return, for each set of these files, its person's name or else why it has none."""
    directory = Directory(everyone(local.site))
    placed = match(sort_paths(paths, directory).people, directory)
    return [each.name if each.person else each.verdict for each in placed]


def by_command(local, root, paths, config=None, **options):
    for path, data in paths.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
    return list(import_standalone(local.site, TERMINAL, root, config, None, "Front", **options))


def test_the_spellings_that_find_someone(local):
    import_list(local.owner(), LIST + "7,Zoë O'Neil-Ray,,,\n812,Kim Lee,,,\n")
    pats = ("Pat_Temp", "temp, pat", "PAT-TEMP", "PatTemp", "pat.temp", "e123", "Pat@Example.org")
    for name in (*pats, "E123 Pat Temp", "Pat Temp (E123)"):
        for path in (f"photos/{name}/a/1.jpg", f"{name}/1.jpg", f"{name}.jpg", f"p/{name} 2.jpg"):
            assert whose(local, path) == ["Pat Temp"], path
    assert whose(local, "E123_1.jpg", "E123 (2).jpg") == ["Pat Temp"]
    assert whose(local, "p/zoe oneil ray/1.jpg", "0812.jpg") == ["Zoë O'Neil-Ray", "Kim Lee"]
    for name in ("Pat", "E1234", "E12", "Lee Kim", "Pat Temple", "IMG_0812"):
        assert whose(local, f"p/{name}/1.jpg") == whose(local, f"{name}.jpg") == ["unknown"], name
    assert whose(local, "p/812 Pat Temp/1.jpg", "812 Pat Temp.jpg") == ["unsure"]
    assert whose(local, "Someone/7.jpg") == ["unsure"]
    assert whose(local, "p/Pat Temp/1.jpg", "p/pat_temp/1.jpg") == ["Pat Temp", "unsure"]


words = st.text("abcdeéøz", min_size=1, max_size=6)


@settings(max_examples=60, derandomize=True)
@given(first=words, last=words, separator=st.sampled_from(["_", "-", ".", "  ", " - "]))
def test_separators_and_case_make_no_difference_but_order_does(first, last, separator):
    name = name_spellings(f"{first} {last}")
    assert name & name_spellings(f"{first}{separator}{last}".upper())
    assert name & name_spellings(f"{last}, {first}")
    is_symmetric = name_spellings(first) == name_spellings(last)
    assert bool(name & name_spellings(f"{last} {first}")) == is_symmetric


@pytest.mark.parametrize("order", ["together", "list first", "photos first", "list added"])
def test_photos_and_a_list_meet_in_any_order(local, order):
    owner, photos = local.owner(), folders(Pat_Temp=ADA, Holiday=BEN)
    group = local.call("POST", "groups", {"name": "Temps", "doors": [], "hours": []})["id"]
    table = LIST.replace("Members", "Temps")
    if order == "together":
        Import(owner, table, photos).finish(consent="1")
    elif order == "list first":
        import_list(owner, table)
        Import(owner, folder=photos).finish(consent="1")
    elif order == "list added":
        Import(owner, folder=photos).add(table).finish(consent="1")
    else:
        Import(owner, folder=photos).finish(new="Pat_Temp", consent="1")
        assert listed(local)["Pat Temp"]["groups"] == []
        import_list(owner, table)
    assert faces(local) == {"Pat Temp": 2}
    pat = listed(local)["Pat Temp"]
    assert (pat["groups"], pat["ends"]) == ([group], "2031-01-31")
    assert [path for path in (local.root / "imports").rglob("*") if path.is_file()] == []


def test_folders_become_people_only_when_asked_and_with_consent(local):
    owner = local.owner()
    photos = folders(Ada=ADA, Ben=BEN) | {"Ada/.DS_Store": b"?", "Notes/cv.txt": b"Dear all"}
    photos |= {"Ben/3.png": b"no picture", ".strangers/1/1.png": photo(STRANGER)}
    flow = Import(owner, folder=photos).until("apply", all_new="1", groups="1")
    assert flow.form("apply").send().status_code == 400
    assert listed(local) == {}
    assert "3.png" in flow.finish(consent="1").words
    assert faces(local) == {"Ada": 2, "Ben": 2}
    assert all(x["consent"] and x["groups"] == [1] for x in listed(local).values())
    assert local.site.db.sqlite.execute("SELECT count(*) FROM kept_out").fetchone()[0] == 1
    Import(owner, folder=folders(Ada=ADA, Carl=CARL)).finish()
    assert faces(local) == {"Ada": 2, "Ben": 2}


def test_namesakes_are_never_matched_by_name_but_can_be_chosen(local):
    owner, table = local.owner(), "id,name\nE1,Sam Lee\nE2,Sam Lee\nE3,Ada\n"
    flow = Import(owner, table, folders(Sam_Lee=ADA, Scans=BEN)).until("photos")
    offered = {each.text: each["value"] for each in flow.page.select("select option")}
    (second,) = (key for text, key in offered.items() if "E2" in text)
    assert flow.send(**{"who-Scans": "Sam Lee"}).step == "photos"
    flow.send(**{"who-Sam_Lee": second, "who-Scans": "e3"}).finish(consent="1")
    assert {x["external_id"]: x["photos"] for x in local.get("people")} == {
        "E1": 0,
        "E2": 2,
        "E3": 2,
    }
    assert whose(local, "p/Sam Lee/1.jpg", "p/Sam Lee (E1)/1.jpg")[1] == "unsure"


def test_nobody_comes_back_or_gains_a_face_who_should_not(local, tmp_path):
    owner = local.owner()
    rows = ["E1,Zoë Gone,,", "E2,Old Name,,", "E3,Rev Oked,,", "E4,Said No,no,", "E5,Has Left,,"]
    import_list(owner, "\n".join(["id,name,consent,ends", *rows]) + "2029-01-01")
    ids = {name: each["id"] for name, each in listed(local).items()}
    local.call("DELETE", f"people/{ids['Zoë Gone']}")
    local.call("PATCH", f"people/{ids['Old Name']}", {"name": "New Name"})
    local.call("PATCH", f"people/{ids['Rev Oked']}", {"revoked": True})
    before, names = listed(local), ["zoe_gone", "E1", "Old_Name", "Rev Oked", "E4", "Has Left"]
    photos = folders(**dict.fromkeys(names, ADA))
    Import(owner, folder=photos).finish(new=names, all_new="1", groups="1", consent="1")
    assert listed(local) == before
    assert all("left out" in line for line in by_command(local, tmp_path / "photos", photos))
    assert listed(local) == before


def test_someone_revoked_after_the_preview_gets_no_face(local):
    owner = local.owner()
    import_list(owner, "name,consent\nAda,yes\nBen,yes\n")
    flow = Import(owner, folder=folders(Ada=ADA, Ben=BEN))
    local.call("PATCH", f"people/{listed(local)['Ada']['id']}", {"revoked": True})
    assert flow.send().step == "apply"
    assert flow.send().step == "add-photos"
    local.call("PATCH", f"people/{listed(local)['Ben']['id']}", {"revoked": True})
    local.restart()
    flow.finish()
    assert faces(local) == {"Ada": 0, "Ben": 0}


def test_a_list_is_not_applied_if_its_photos_are_refused(local):
    flow = Import(local.owner(), LIST, photos={"E123.png": photo(ADA)}).until("apply")
    assert flow.form("apply").send().status_code == 400  # for want of consent
    assert listed(local) == {}
    assert flow.open(f"{flow.address}?step=photos").send(unwanted="E123").finish()
    assert faces(local) == {"Pat Temp": 0}


def test_the_command_matches_alike_and_adds_people_only_without_a_list(local, tmp_path):
    import_list(local.owner(), LIST + "E124,Ben,,,\n")
    before = listed(local)["Pat Temp"]
    photos = folders(Pat_Temp=ADA, Carl=CARL) | {"E124.png": photo(BEN), "x.png": photo(STRANGER)}
    by_command(local, tmp_path / "photos", photos, adds_people=False)
    assert faces(local) == {"Ben": 1, "Pat Temp": 2}
    by_command(local, tmp_path / "photos", photos)
    assert faces(local) == {"Ben": 1, "Carl": 2, "Pat Temp": 2}
    by_command(local, tmp_path / "loose", {"Ben 2.png": photo(BEN, 2)})
    assert faces(local)["Ben"] == 2

    (config := tmp_path / "door.toml").write_text("version = 1")
    by_command(local, tmp_path / "photos", photos, config)
    assert faces(local) == {"Ben": 2, "Carl": 2, "Pat Temp": 2}
    assert listed(local)["Pat Temp"]["ends"] == before["ends"]


def test_a_doors_folders_that_differ_by_an_accent_stay_two_people(local, tmp_path):
    for number in (1, 2):
        photos = {
            f"José/{number}.png": photo(ADA, number),
            f"Jose/{number}.png": photo(BEN, number),
        }
        by_command(local, tmp_path / "photos", photos)
        assert faces(local) == {"Jose": number, "José": number}


def test_a_doors_rules_find_those_whom_its_folders_made_on_the_page(local):
    owner = local.owner()
    Import(owner, folder=folders(Pat_Temp=ADA, Ben=BEN)).finish(all_new="1", consent="1")
    rules = ("door.toml", '[access]\nrevoked = ["Pat_Temp"]\n')
    assert owner.form("/import", "/import/door").send({"rules": rules}).status_code == 303
    revoked = {name: each["revoked"] for name, each in listed(local).items()}
    assert revoked == {"Ben": False, "Pat Temp": True}


@pytest.mark.slow
def test_the_command_names_whom_it_adds_and_adds_nobody_unasked_after_a_list(local, tmp_path):
    told = by_command(local, tmp_path / "first", folders(Ada=ADA))
    assert told[-1].startswith("Added 1 ") and "Ada" in told[-1]
    by_command(local, tmp_path / "photos", {"Misc/1.png": photo(CARL)}, adds_people=False)
    import_list(local.owner(), "name\nAda\n")
    command = "import", local.root, "--photos", tmp_path / "photos"
    assert "Misc: left out" in run(*command).stdout
    (config := tmp_path / "door.toml").write_text("version = 1")
    assert "Misc" in refusal(*command, "--config", config)
    assert faces(local) == {"Ada": 2}
    assert "Added 1 " in run(*command, "--add-people").stdout
    assert faces(local) == {"Ada": 2, "Misc": 1}
