"""What is recorded of people, groups and passes is typed, and an erasure leaves no name in it."""

import io
import json
import zipfile

from consoles import traces
from facevote_access.protocol import Logged
from facevote_console.changes import access, people
from facevote_console.changes.kind import Kind
from in_process_door import InProcessDoor
from listing import imported


def use_every_feature(console, door):
    """Return a person and a pass, to whom everything has been done."""
    owner, call = console.owner(), console.call
    id = call("POST", "people", {"name": "Quillfeather", "consent": False, "face": False})["id"]
    imported(console, "name,consent\nQuillfeather,no\n")
    console.change(id, external_id="Quillfeather-7", email="quillfeather@example.org")
    rule = {"name": "Nights", "doors": [door.id], "hours": ["Mon-Fri 22:00-02:00"]}
    nights = call("POST", "groups", rule)["id"]
    call("PUT", f"groups/{nights}", rule | {"ends": "2031-01-01", "rests_on_holidays": True})
    console.change(id, name="Marrowbone", revoked=True, ends="2031-01-01", consent=True)
    console.change(id, revoked=False, groups=[nights])
    call("DELETE", f"groups/{nights}")
    owner.form(f"/access/new?owner={id}", "/access").save()
    own = console.get(f"people/{id}")["groups"][0]
    owner.form(f"/access/{own}").save(friday="")
    owner.form(f"/access/{own}", f"/access/{own}/delete").save()
    owner.form(f"/people/{id}", f"/people/{id}/invite").save()
    call("POST", f"people/{id}/pin", {})
    call("POST", f"people/{id}/pin", {"duress": True})
    call("POST", f"people/{id}/cards", {"number": "98765432"})
    for key in sorted(console.get(f"people/{id}/keys"), key=lambda key: key["kind"]):
        call("DELETE", f"keys/{key['id']}")
    call("POST", "holidays", {"day": "2030-12-25"})
    call("DELETE", "holidays/2030-12-25")
    guest = call("POST", "passes", {"name": "Thistledown", "ends": "2030-01-08"})["id"]
    call("DELETE", f"passes/{guest}")
    return id, guest


def test_every_change_is_typed_and_an_erasure_empties_it(local, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    id, guest = use_every_feature(local, door)
    door.sync().saw("denied", "revoked", id)
    archive = zipfile.ZipFile(io.BytesIO(local.api.get(f"people/{id}/export").content))
    about = json.loads(archive.read("about.json"))
    assert (about["name"], about["changes"][-1]["what"]) == ("Marrowbone", "added Marrowbone")
    details = {each["kind"]: each["detail"] for each in local.get("changes")}
    assert details["person-groups-changed"] == "now Nights"
    assert details["card-given"] == "A"
    assert details["group-changed"] == (
        "Nights: Front door; Mon-Fri 22:00 to 02:00 the next day; to 2031-01-01; not on holidays"
    )

    local.call("DELETE", f"people/{id}")
    local.owner().form("/passes", f"/passes/{guest}").save()
    ours = {x.name for module in (people, access) for x in vars(module).values() if type(x) is Kind}
    assert ours <= {each["kind"] for each in local.get("changes")}
    assert traces(local.root, b"uillfeather", b"arrowbone", b"histledown") == []


def test_nothing_but_the_record_of_the_erasure_keeps_their_id(local, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    id, _ = use_every_feature(local, door)
    local.call("DELETE", f"people/{id}")
    tables = [name for (name,) in local.sql("SELECT name FROM sqlite_schema WHERE type = 'table'")]
    holding = {name for name in tables if id in str(local.sql(f"SELECT * FROM {name}"))}
    assert holding == {"changes", "erased", "erased_marks"}


def test_a_name_that_a_door_wrote_goes_unless_someone_else_has_it_now(local, tmp_path):
    door = InProcessDoor(local, tmp_path / "front")
    id = local.add("Ada")
    local.change(id, name="Ada Lee")
    local.add("Ada")
    for row, name in enumerate(("Ada", "ada lee", "Ada\u200e Lee", "Ben"), 1):
        visit = Logged(row, local.time.now, "granted", "face", "", "", person=name)
        door.syncer.client.send("events", [visit])
    local.call("DELETE", f"people/{id}")
    assert {each["person"] for each in local.get("events")} == {"Ada", "Ben"}
