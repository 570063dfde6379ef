"""Where the replaced site or a newer door is stricter than the backup, the stricter holds."""

import io
from datetime import date

import pytest
from sqlalchemy import delete, select

from consoles import ADA, BEN, STRANGER, photo, traces
from facevote_console.access import holidays, passes
from facevote_console.auth import accounts, tokens
from facevote_console.backup import held_back
from facevote_console.backup.aspects import ASPECTS
from facevote_console.backup.fields import Field, Preference
from facevote_console.backup.later_doors import OF_THE_DEVICE
from facevote_console.changes.backup import WORDINGS
from facevote_console.db.tables.access import GROUPS, PASSES
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import KEPT_OUT, PHOTOS, SNAPSHOTS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.jobs import Jobs
from facevote_console.people import kept_out
from facevote_console.people.photos import Upload
from facevote_console.site.core import TERMINAL, Actor, Preferences
from restores import WITNESSES, accept, back_up, held, restore

either_witness = pytest.mark.parametrize("witness", WITNESSES)


@pytest.fixture
def put_back(local, front, witness):
    """Restore a backup, with only the one witness to what happened since."""

    def run(backup):
        if witness == "the door":
            front.sync()
        restore(local, backup, witness)
        front.sync()

    return run


def test_a_mode_that_the_door_never_heard_of_holds(local, front, member):
    ada = member("Ada")
    backup = back_up(local)
    local.add("Any change")
    front.sync()
    local.call("PATCH", f"doors/{front.id}", {"modes": {"card_and_pin": ["always"]}})
    restore(local, backup)
    new = member("New")
    given = local.call("POST", "passes", {"name": "Guest", "ends": "2030-02-01"})
    pin = local.call("POST", f"people/{ada}/pin", {})["pin"]

    front.sync()
    assert front.state["modes"] == {"card_and_pin": ["always"]}
    assert front.present(pin=pin) != "pin"
    assert held(local) == [("mode", "Front door")]
    assert "held back part of the backup" in [x["what"] for x in local.get("changes")]

    assert accept(local).done == 1
    front.sync()
    assert [front.present(pin=x) for x in (pin, member.pins[new])] == ["pin", "pin"]
    assert front.present(pass_=given["code"]) == "pass"


def test_a_removed_face_the_risk_and_the_retention_hold(local, front):
    ada = local.add("Ada", ADA, range(1, 4))
    local.upload(ada, photo(ADA, 4))
    front.sync()
    backup, wrong = back_up(local), local.get(f"people/{ada}/photos")[-1]
    local.call("DELETE", f"photos/{wrong}")
    stricter = {"risk": 0.0001, "days": 30, "snapshot_days": 2}
    local.call("PATCH", "settings", stricter)
    (face := local.root.with_name("face.png")).write_bytes(photo(STRANGER))
    kept_out.keep_photos_out(local.site, TERMINAL, [Upload("face.png", face)])
    front.sync()
    Jobs(local.site).lift_bars()
    front.sync()
    threshold = local.site.db.fact("threshold")

    restore(local, backup)
    assert local.get("settings").items() >= stricter.items()
    assert wrong not in local.get(f"people/{ada}/photos")
    assert not list(local.root.glob(f"photos/{wrong}*"))
    assert local.site.db.count(KEPT_OUT) == 1
    assert front.sync().state["in_sync"] and local.site.db.fact("threshold") == threshold
    kinds = ["days", "kept-out", "photo", "risk", "snapshot-days"]
    assert [kind for kind, _ in held(local)] == kinds

    assert accept(local) == (5, [])
    assert local.get(f"people/{ada}")["photos"] == 4
    assert (local.get("settings")["risk"], local.site.db.count(KEPT_OUT)) == (0.001, 0)
    assert len(list(local.root.glob("photos/*"))) == 4
    assert front.sync().state["in_sync"]


@either_witness
def test_one_holiday_revokes_nobody(local, front, member, group, put_back):
    staff = group(rests_on_holidays=True)
    ids = [member(f"Staff {number}", groups=[staff]) for number in range(30)]
    backup = back_up(local)
    holidays.add(local.site, TERMINAL, "Winter", date(2030, 1, 8), date(2030, 2, 18))
    put_back(backup)

    assert held(local) == [("holiday", "")]
    assert all(front.admits(id) for id in ids)
    local.time.advance(days=1)
    assert front.present(pin=member.pins[ids[0]]) == "holiday"
    assert accept(local) == (1, [])
    assert front.sync().admits(ids[0]) and local.get("holidays") == []


@either_witness
def test_only_the_narrowest_thing_is_held_back(local, front, member, group, put_back):
    staff, gone = group(hours=["Mon-Fri 08:00-18:00"]), group("Gone")
    ada, ben, carl, dan, eve = (member(x) for x in ("Ada", "Ben", "Carl", "Dan", "Eve"))
    fay, gus = member("Fay", groups=[staff]), member("Gus", groups=[gone])
    card = local.call("POST", f"people/{dan}/cards", {"number": "12345678"})
    given = local.call("POST", "passes", {"name": "Guest", "ends": "2030-02-01"})
    backup = back_up(local)
    local.change(ada, revoked=True)
    local.change(ben, ends="2030-01-09")
    local.change(carl, groups=[])
    local.call("DELETE", f"keys/{card['id']}")
    local.call("POST", f"people/{eve}/pin", {})
    group(id=staff, hours=["Mon-Sat 13:00-20:00"])
    local.call("DELETE", f"groups/{gone}")
    local.call("DELETE", f"passes/{given['id']}")
    put_back(backup)

    assert held(local) == [
        ("admission", "Front door"),
        ("group-hours", ""),
        ("key", "Dan"),
        ("key", "Eve"),
        ("membership", "Carl"),
        ("pass-withdrawn", "Guest"),
        ("person-ends", "Ben"),
        ("revoked", "Ada"),
    ]
    assert [x["name"] for x in local.get("people") if x["revoked"]] == ["Ada"]
    assert local.get(f"people/{ben}")["ends"] == "2030-01-09"
    hours = {x["id"]: x["hours"] for x in local.get("groups")}
    assert hours[staff] == ["Mon-Fri 13:00-18:00"]
    everyone = ada, ben, carl, dan, eve, fay, gus
    let_in = [id for id in everyone if front.present(pin=member.pins[id]) == "pin"]
    assert let_in == [ben, dan]
    assert front.present(card="12345678") != "card"
    assert front.present(pass_=given["code"]) == "revoked"

    assert accept(local) == (8, [])
    front.sync()
    assert {front.present(pin=member.pins[id]) for id in everyone} == {"pin"}
    assert (front.present(card="12345678"), front.present(pass_=given["code"])) == ("card", "pass")


@either_witness
def test_what_was_widened_since_goes_back_unlisted(local, front, member, group, put_back):
    staff = group(hours=["Mon 13:00-14:00"])
    ada, ben = member("Ada", groups=[staff]), member("Ben", ends="2030-01-01")
    backup = back_up(local)
    group(id=staff)
    local.change(ada, groups=[1, staff])
    local.change(ben, ends=None)
    put_back(backup)
    assert (held(local), front.admits(ada), front.admits(ben)) == ([], False, False)


@either_witness
def test_modes_add_up_and_a_lock_down_holds(local, front, put_back):
    path = f"doors/{front.id}"
    before = {"card_and_pin": ["Mon 08:00-12:00"], "face_and_pin": ["always"]}
    local.call("PATCH", path, {"modes": before, "infrared_face": True})
    backup = back_up(local)
    after = {"card_and_pin": ["Mon 10:00-14:00"], "face_and_pin": []}
    later = {"locked_down": True, "infrared_with_pin": False, "infrared_face": False}
    local.call("PATCH", path, {"modes": after, **later})
    put_back(backup)
    assert front.state["modes"] == {"card_and_pin": ["Mon 08:00-14:00"], "face_and_pin": ["always"]}
    assert front.state.items() >= later.items()


@either_witness
def test_a_change_of_time_zone_counts(local, front, member, group, put_back):
    ada = member("Ada", groups=[group(hours=["Mon-Fri 08:00-18:00"])], ends="2030-06-01")
    backup = back_up(local)
    local.call("PATCH", "settings", {"timezone": "Asia/Tokyo"})
    put_back(backup)
    assert held(local) == [("timezone", "")]
    assert front.present(pin=member.pins[ada]) == "outside-hours"
    accept(local)
    assert front.sync().admits(ada)


def test_a_door_that_missed_a_change_of_zone_revokes_nobody(local, front, member, group):
    member("Ada", groups=[group(hours=["Mon-Fri 08:00-18:00"])], ends="2030-06-01")
    backup = back_up(local)
    member("Any change")
    front.sync()
    local.call("PATCH", "settings", {"timezone": "Asia/Tokyo"})
    restore(local, backup)
    front.sync()
    assert held(local) == [("timezone", "")]


@either_witness
def test_snapshots_stay_off_and_deleted(local, front, put_back):
    local.call("PATCH", "settings", {"snapshots": True})
    front.sync().saw("denied", "unknown", snapshot=b"a stranger's face")
    assert local.site.db.count(SNAPSHOTS) == 1
    backup = back_up(local)
    local.call("PATCH", "settings", {"snapshots": False})
    put_back(backup)
    assert not local.get("settings")["snapshots"]
    assert traces(local.root, b"a stranger's face") == []


@either_witness
def test_a_spent_pass_stays_spent(local, front, put_back):
    given = local.call("POST", "passes", {"name": "Guest", "ends": "2030-02-01", "once": True})
    backup = back_up(local)
    front.sync().saw("granted", "pass", given["id"])
    put_back(backup)
    assert [each["state"] for each in local.get("passes")] == ["used"]


@either_witness
def test_an_erasure_holds_and_cannot_be_accepted_away(local, front, member, put_back):
    ada = member("Ada Quillfeather")
    given = local.call("POST", "passes", {"name": "Gus Inkwell", "ends": "2030-02-01"})
    backup = back_up(local)
    local.call("DELETE", f"people/{ada}")
    passes.erase(local.site, TERMINAL, given["id"])
    put_back(backup)
    assert held(local) == [("erased", "")] * 2
    assert accept(local).done == 0
    assert (local.get("people"), local.get("passes")) == ([], [])
    assert traces(local.root, b"Quillfeather", b"Inkwell") == []


def test_a_later_erasure_takes_what_was_held_back_and_reaches_the_replaced_site(local, front):
    ada = local.add("Ada Quillfeather", ADA, [1, 2])
    backup = back_up(local)
    local.call("DELETE", f"photos/{local.get(f'people/{ada}/photos')[0]}")
    local.change(ada, revoked=True)
    aside = restore(local, backup).aside
    assert len(held(local)) == 2 and traces(aside, b"Quillfeather")

    local.call("DELETE", f"people/{ada}")
    assert held(local) == []
    pictures = [photo(ADA, number)[100:200] for number in (1, 2)]
    assert traces(local.root, b"Quillfeather", *pictures) == []
    assert traces(aside, b"Quillfeather", *pictures) == []
    assert list(aside.glob("faces/*")) == []


def test_a_face_that_was_kept_out_comes_back_unless_it_was_erased(local, front):
    for person in (ADA, STRANGER):
        upload = Upload("face.png", io.BytesIO(photo(person)))
        kept_out.keep_photos_out(local.site, TERMINAL, [upload])
    erased, undone = local.site.db.scalars(select(KEPT_OUT.c.id))
    backup = back_up(local)
    kept_out.erase(local.site, TERMINAL, erased)
    with local.site.db.write():  # as undoing an answer does
        local.site.db.execute(delete(KEPT_OUT))
    restore(local, backup)
    assert local.site.db.scalars(select(PHOTOS.c.kept_out)) == [undone]
    assert held(local) == [("kept-out-erased", "")] and len(list(local.root.glob("photos/*"))) == 1


def test_someone_whom_nothing_narrower_stops_is_revoked(local, front, member):
    """The same face was enrolled under another name after the backup, and revoked."""
    ada, ben = local.add("Ada", ADA), local.add("Ben", BEN)
    backup = back_up(local)
    local.change(local.add("Her twin", ADA, range(6, 11)), revoked=True)
    assert not front.sync().admits(ada)
    restore(local, backup)
    assert held(local) == [("revoked", "Ada")]
    assert (front.sync().admits(ada), front.admits(ben)) == (False, True)


def test_accounts_and_tokens_that_were_ended_stay_ended(local):
    site = local.site
    local.owner()
    for name in ("Max", "Mia"):
        accounts.add_account(site, TERMINAL, name, "owner")
    ids = {row["name"]: row["id"] for row in accounts.every(site)}
    clients = {
        name: local.client(tokens.add_token(site, Actor(name, "owner", ids[name]), name, "owner"))
        for name in ("Max", "Mia")
    }
    backup = back_up(local)
    accounts.remove_account(site, TERMINAL, ids["Max"])
    accounts.change_role(site, TERMINAL, ids["Mia"], "viewer", "owner")
    restore(local, backup)

    def answers():
        return [client.get("settings").status_code for client in clients.values()]

    assert answers() == [401, 403]
    assert [kind for kind, _ in held(local)] == ["account", "account-role", "token", "token-role"]
    assert accept(local, "token", "token-role").done == 0
    assert answers() == [401, 403]
    assert accept(local) == (4, [])
    assert answers() == [200, 200]


def test_dates_that_leave_no_time_still_let_someone_be_edited(local, front, member):
    ada = member("Ada", starts="2030-03-01")
    backup = back_up(local)
    local.change(ada, starts=None, ends="2030-02-01")
    restore(local, backup)
    assert local.change(ada, revoked=True, name="Ada L")["ends"] == "2030-02-01"


def test_every_column_that_a_restore_must_judge_is_known():
    """A new column of these tables needs an aspect, or a place here if it limits nobody."""
    judged = {(x.table.name, x.column) for x in ASPECTS.values() if isinstance(x, Field)}
    judged |= {("doors", name) for name in (*OF_THE_DEVICE, "modes", "inherited_rules")}
    judged.add(("doors", "locked_at"))  # backup/later_openings.py keeps the latest
    as_in_the_backup = {
        PEOPLE: "id name key search_key consented created former held external_id external_key "
        "email listed_name given_starts given_ends list_revocation",
        GROUPS: "id name key owner",
        PASSES: "id digest name starts ends once created",
        DOORS: "id name key code code_expires model must_reconcile rings_for_waiting",
    }
    for table, names in as_in_the_backup.items():
        assert {x.name for x in table.c if (table.name, x.name) not in judged} == {*names.split()}
    assert {x.name for x in ASPECTS.values() if isinstance(x, Preference)} == {
        *Preferences.__struct_fields__
    }
    assert ASPECTS.keys() | held_back.FINAL.keys() == WORDINGS.keys()
