"""Withdrawing a face: what goes, what stays, and what cannot bring it back."""

import io
import sqlite3
from contextlib import closing

import pytest

from consoles import ADA, BEN, Browser, photo, traces, words_on
from facevote_access.events import Event
from facevote_console.backup import set_aside
from facevote_console.errors import Conflict
from facevote_console.people import changing, photos, review_answers
from facevote_console.privacy import faces
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL
from facevote_console.training import bars
from imports import Import
from in_process_door import SETTINGS, InProcessDoor
from listing import imported
from restores import WITNESSES, accept, back_up, restore
from visitors import code_for_face, let_in_as, visit

FILES = [("file", (f"{number}.png", photo(ADA, number))) for number in range(6, 10)]


def withdraw(console, person):
    return console.call("DELETE", f"people/{person}/face")


def pin_of(console, person):
    return console.call("POST", f"people/{person}/pin", {})["pin"]


def open_link(console, person):
    link = f"/enrol/{changing.invite(console.site, TERMINAL, person)}"
    return Browser(console.url, console.transport).form(link)


def upload_status(console, person):
    return console.api.post(f"people/{person}/photos", files=FILES[:1]).status_code


def test_the_face_goes_from_disk_and_door_and_the_rest_stays(local, owner, ada, front):
    preferences.change(local.site, TERMINAL, snapshots=True)
    pin = pin_of(local, ada)
    visit(front.sync(), ADA, event="granted", code="face", person_id=ada)
    open_link(local, ada).save(files=FILES[:1], consent="on")
    ids = [row["id"] for row in photos.of(local.site, ada)]
    pictures = [photos.thumbnail(local.site, id) for id in ids]
    pictures += [jpeg for (jpeg,) in local.sql("SELECT jpeg FROM snapshots")]
    old_model = local.root / "models" / f"{front.setup.recognizer.checksum}.onnx"

    owner.form(f"/people/{ada}/withdraw").save()
    assert traces(local.root, photo(ADA)[-200:], *(jpeg[-200:] for jpeg in pictures)) == []
    assert [path for path in local.root.rglob("*") if path.name[:16] in ids] == []
    assert not old_model.exists()
    front._poll({})  # no new model has been made yet
    assert (code_for_face(front, "Ada"), front.present(pin=pin)) == ("face-withheld", "pin")
    front.sync()
    assert (let_in_as(front, ADA), let_in_as(front, BEN)) == (None, "Ben")
    assert not front.setup.recognizer.enrolled("Ada")
    assert front.present(pin=pin) == "pin"
    assert len(local.get("events", person=ada)) == 1
    assert all(consent["withdrawn"] for consent in local.get(f"people/{ada}/consents"))


def test_a_door_erases_its_snapshots_and_its_late_ones_are_not_kept(local, ada, tmp_path):
    preferences.change(local.site, TERMINAL, snapshots=True)
    local.add("Ben", BEN)
    door = InProcessDoor(local, tmp_path / "door", settings=SETTINGS + "[log]\nsnapshots = true\n")
    with closing(sqlite3.connect(door.log)) as log, log:
        door.write_log(
            *(Event("granted", "face", "", x, snapshot=b"of " + x.encode()) for x in ("Ada", "Ben"))
        )
        log.execute("UPDATE events SET person_id = ? WHERE person = 'Ada'", [ada])
    local.time.advance(minutes=1)
    withdraw(local, ada)
    visit(door, ADA, event="granted", code="face", person_id=ada)
    visit(door, ADA, nearest="Ada", nearest_id=ada)
    assert local.sql("SELECT * FROM snapshots") == []
    door.sync()
    assert traces(door.folder, b"of Ada") == []
    assert traces(door.folder, b"of Ben") != []
    assert local.sql("SELECT count(*) FROM events") == [(4,)]


def test_nothing_old_or_automatic_brings_the_face_back(local, owner, front):
    preferences.change(local.site, TERMINAL, snapshots=True)
    carl = changing.add(local.site, TERMINAL, "Carl", consent=None)
    old_tab, old_link = (
        owner.form(f"/people/{carl}", f"/people/{carl}/photos"),
        open_link(local, carl),
    )
    local.change(carl, consent=True)
    withdraw(local, carl)

    assert old_tab.send(files=FILES, consent="on").status_code == 409
    assert old_link.send(files=FILES, consent="on").status_code == 404
    patched = local.api.patch(f"people/{carl}", json={"consent": True, "revoked": True})
    assert (patched.status_code, upload_status(local, carl)) == (409, 409)
    visit(front.sync(), ADA)
    with pytest.raises(Conflict, match="withdrew"):
        review_answers.this_is(local.site, TERMINAL, [local.get("events")[0]["id"]], carl)
    person = local.get(f"people/{carl}")
    assert (person["consent"], person["photos"], person["revoked"]) == (None, 0, True)


def test_photos_that_were_being_judged_are_not_kept(local, ada, monkeypatch):
    do = local.site.inspector.do

    def withdraw_meanwhile(task):
        if type(task).__name__ == "Stripping":
            withdraw(local, ada)
        return do(task)

    monkeypatch.setattr(local.site.inspector, "do", withdraw_meanwhile)
    with pytest.raises(Conflict):
        photos.add(local.site, TERMINAL, ada, [photos.Upload("a.png", io.BytesIO(photo(ADA, 7)))])
    assert list((local.root / "photos").iterdir()) == []


def test_a_new_consent_by_hand_brings_it_back_but_not_from_an_older_page(local, owner, ada, front):
    withdraw(local, ada)
    first, old_tab = (owner.form(f"/people/{ada}", f"/people/{ada}/consent") for _ in range(2))
    first.save()
    owner.form(f"/people/{ada}", f"/people/{ada}/photos").save(files=FILES)
    assert let_in_as(front.sync().sync(), ADA, 6) is None  # its bar is lifted by a job
    bars.lift_where_confirmed(local.site)
    assert let_in_as(front.sync(), ADA, 6) == "Ada"
    withdraw(local, ada)
    assert old_tab.send().status_code == 409
    local.call("POST", f"people/{ada}/consents")
    assert upload_status(local, ada) == 200
    assert [bool(x["withdrawn"]) for x in local.get(f"people/{ada}/consents")] == [0, 1, 1]


def test_a_new_link_whose_photos_are_declined_leaves_the_face_withdrawn(local, owner, ada):
    withdraw(local, ada)
    open_link(local, ada).save(files=FILES, consent="on")
    owner.form(f"/people/{ada}", f"/people/{ada}/pending?all=1").save()
    assert local.api.patch(f"people/{ada}", json={"consent": True}).status_code == 409


@pytest.mark.parametrize("witness", WITNESSES)
@pytest.mark.parametrize("agrees_again", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_no_restore_brings_the_face_back(local, ada, front, witness, agrees_again):
    pin, backup = pin_of(local, ada), back_up(local)
    withdraw(local, ada)
    if agrees_again:
        local.call("POST", f"people/{ada}/consents")
    front.sync()
    restore(local, backup, witness)
    front.sync()
    accept(local)
    assert (let_in_as(front.sync(), ADA), front.present(pin=pin)) == (None, "pin")
    assert traces(local.root, photo(ADA)[-200:]) == []
    # Only the replaced site knows of a new consent. A door remembers just the withdrawal.
    keeps_consent = agrees_again and witness == "the replaced site"
    status = local.api.patch(f"people/{ada}", json={"consent": True}).status_code
    assert status == (200 if keeps_consent else 409)


@pytest.mark.slow
@pytest.mark.parametrize("witness", WITNESSES)
def test_a_restore_keeps_a_face_that_came_after_the_withdrawal(local, ada, front, witness):
    withdraw(local, ada)
    local.call("POST", f"people/{ada}/consents")
    local.upload(ada, photo(ADA))
    front.sync()
    restore(local, back_up(local), witness)
    front.sync()
    assert local.get(f"people/{ada}")["photos"] == 1


@pytest.mark.slow
def test_a_face_erased_for_another_reason_stays_erased_but_may_enrol(local, ada, front):
    backup = back_up(local)
    with local.site.db.write():
        faces.erase_faces(local.site, TERMINAL, [ada])
    restore(local, backup)
    accept(local)
    assert (local.get(f"people/{ada}")["photos"], upload_status(local, ada)) == (0, 200)


@pytest.mark.slow
def test_it_reaches_held_back_photos_and_the_site_that_a_restore_set_aside(local, ada):
    backup = back_up(local)
    local.call("DELETE", f"photos/{photos.first(local.site, ada)}")
    restore(local, backup)
    withdraw(local, ada)
    ends = [photo(ADA, number)[-200:] for number in range(1, 6)]
    for root in (local.root, *set_aside.copies(local.site)):
        assert traces(root, *ends) == []


@pytest.mark.parametrize("who", ["the revoked one", "their twin"])
def test_someone_refused_for_a_revoked_face_stays_refused(local, ada, front, who):
    twin = local.add("Twin", ADA, range(6, 11))
    pin = pin_of(local, twin)
    local.change(ada, revoked=True)
    assert front.sync().present(pin=pin) == "revoked"
    withdraw(local, ada if who == "the revoked one" else twin)
    assert front.sync().present(pin=pin) == "revoked"


@pytest.mark.slow
def test_no_list_lets_such_a_twin_back_in(local, ada, front):
    pin = pin_of(local, local.add("Twin", ADA, range(6, 11)))
    local.change(ada, revoked=True)
    imported(local, "name,revoked\nTwin,yes\n")
    front.sync()
    withdraw(local, ada)
    imported(local, "name,revoked\nTwin,no\n")
    assert front.sync().present(pin=pin) == "revoked"


def test_it_warns_where_they_would_be_shut_out(local, owner, ada, front):
    def warnings():
        return words_on(owner.page(f"/people/{ada}/withdraw"))

    assert "no PIN and no card" in warnings()
    pin_of(local, ada)
    assert "without their face" not in warnings()
    front.sync(reads=("card",))
    assert "Front door reads no key" in warnings()
    front.config.write_text(SETTINGS + '[modes]\nface_and_pin = ["Sun 08:00-09:00"]\n')
    front.sync().sync()
    assert "Sun 08:00" in warnings()
    local.call("PATCH", f"doors/{front.id}", {"modes": {"face_and_card": ["Sat 10:00-11:00"]}})
    (warning,) = withdraw(local, ada)["warnings"]
    assert "Sat 10:00" in warning
    assert warning in words_on(owner.page(f"/people/{ada}"))


def test_no_list_or_folder_brings_the_face_back(local, owner, ada):
    withdraw(local, ada)
    imported(local, "name,consent\nAda,yes\n")
    folder = {f"{name}/1.png": photo(face) for name, face in (("Ada", ADA), ("Ben", BEN))}
    Import(owner, b"name,consent\nAda,yes\nBen,yes\n", folder).finish(consent="on")
    found = {x["name"]: (bool(x["consent"]), x["photos"]) for x in local.get("people")}
    assert found == {"Ada": (False, 0), "Ben": (True, 1)}
