"""A leaver's face is erased after its days and its notice, and never sooner."""

import random
from datetime import timedelta

import pytest

from consoles import photo, traces, words_on
from facevote_console.auth import tokens
from facevote_console.backup import backups
from facevote_console.jobs import Jobs
from facevote_console.notifications import leaver_items
from facevote_console.site.core import TERMINAL
from facevote_console.site.revision_parts import AGREED
from in_process_door import InProcessDoor
from restores import back_up, held, restore

YESTERDAY = "2030-01-06"


def run(local, days=0, step=None):
    """Let the console's job run for so many days, with a turn after each `step` of them."""
    local.train()
    Jobs(local.site).follow_leavers()
    for _ in range(days // step if step else 1):
        local.time.advance(days=step or days)
        Jobs(local.site).follow_leavers()


def add(local, name, person=12, **more):
    return local.add(name, person, photos=range(1, 3), **more)


def has_face(local, id):
    return bool(local.get(f"people/{id}")["photos"])


def leavers(local):
    return {each["name"]: each for each in local.get("retention")["leavers"]}


def notices(local):
    return [item.text for item in leaver_items.of_site(local.site)]


def decide(owner, id, do):
    """Press a button on a leaver's own page."""
    return owner.form(f"/people/{id}", f"/people/{id}/leaving").save(do=do)


def as_if_upgraded(local):
    with local.site.db.write():
        local.site.db.set_fact(AGREED, None)
        local.site.advance()


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def revoked(local):
    id = add(local, "Ada")
    local.change(id, revoked=True)
    return id


def test_a_revoked_face_leaves_everywhere_after_90_days_with_14_of_notice(local, front):
    ada, ben = add(local, "Ada"), add(local, "Ben", 5)
    local.call("POST", f"people/{ada}/pin", {})
    front.sync().saw("granted", "face", ada)
    model = (front.folder / "model.onnx").read_bytes()
    (front.folder / "model.onnx.previous").write_bytes(model)
    photos = [id for (id,) in local.sql("SELECT id FROM photos WHERE person = ?", ada)]
    local.change(ada, revoked=True)

    run(local, 75)
    assert leavers(local)["Ada"]["due"].startswith("2030-04-07") and not notices(local)
    run(local, 1)
    owner = local.owner()
    for path in ("/", "/retention", f"/people/{ada}"):
        assert "Sun 7 Apr 2030" in words_on(owner.page(path))
    run(local, 13)
    assert has_face(local, ada) and len(notices(local)) == 1
    run(local, 1)

    assert not has_face(local, ada) and has_face(local, ben) and not notices(local)
    assert not local.get("retention")["doors"][0]["has_model"]
    front.sync()
    assert not front.setup.recognizer.enrolled("Ada") and front.admits(ben)
    assert not [path for path in local.root.rglob("*") if path.name.startswith(tuple(photos))]
    assert not traces(local.root, model, photo(12)) and not traces(front.folder, model)
    assert local.sql("SELECT count(*) FROM keys") == [(1,)] and local.get("events", person=ada)
    (change,) = local.get("changes", kind="leaver-erased")
    assert change["actor"] == "the console"


def test_an_end_and_the_end_or_loss_of_every_group_count_too(local, front):
    def group(name, **rule):
        rule = {"name": name, "doors": [front.id], "hours": ["always"]} | rule
        return local.call("POST", "groups", rule)["id"]

    term, club, staff = group("Term", ends="2030-01-20"), group("Club"), group("Staff")
    add(local, "Ends", ends="2030-01-10")
    add(local, "Term", 5, groups=[term])
    add(local, "Club", 1, groups=[club])
    add(local, "Stays", 2, groups=[term, staff])
    moved = add(local, "Moved", 3, groups=[term, staff])
    run(local, 30)
    local.call("DELETE", f"groups/{club}")
    local.change(moved, groups=[term])
    assert {name: x["ended"][:10] for name, x in leavers(local).items()} == {
        "Ends": "2030-01-11",
        "Term": "2030-01-21",
        "Club": "2030-02-06",
        "Moved": "2030-02-06",
    }
    run(local, 1)
    local.change(moved, name="Renamed")
    local.call("DELETE", f"groups/{group('Unrelated')}")
    assert leavers(local)["Renamed"]["ended"][:10] == "2030-02-06"


def test_nobody_is_due_who_never_had_a_door_or_has_yet_to_start(local, tmp_path):
    ids = [add(local, "Member"), add(local, "No group", 5, groups=[])]
    run(local, 200, step=20)
    InProcessDoor(local, tmp_path / "front")
    ids.append(add(local, "Next year", 1, starts="2032-01-01"))
    run(local)
    local.change(ids[-1], groups=[])
    run(local, 200, step=20)
    assert not leavers(local) and all(has_face(local, id) for id in ids)


def test_an_end_far_in_the_past_gets_its_whole_notice_and_mending_it_ends_that(local):
    ada, ben = add(local, "Ada", ends="2003-01-31"), add(local, "Ben", 5, ends="1931-01-31")
    run(local, 13)
    assert has_face(local, ada) and has_face(local, ben) and notices(local)
    local.change(ben, ends="2031-01-31")
    run(local, 1)
    assert not has_face(local, ada) and has_face(local, ben) and not notices(local)


def test_coming_back_starts_the_count_again_even_between_two_turns(local, revoked):
    run(local, 76)
    run(local, 13)
    local.change(revoked, revoked=False)
    local.change(revoked, revoked=True)
    run(local, 80, step=20)
    assert has_face(local, revoked)


@pytest.mark.parametrize("restarts", [False, True])
def test_a_clock_that_jumps_ahead_erases_nothing(local, revoked, restarts):
    run(local)
    for years in (1, 2, 3):
        local.clock.error = timedelta(days=365 * years)
        if restarts:
            local.restart()
        run(local, 1)
    assert has_face(local, revoked) and notices(local)
    local.clock.error = timedelta()
    run(local, 20)
    assert has_face(local, revoked) and not notices(local)


def test_no_notice_is_given_while_the_console_is_off_or_its_time_unknown(local, revoked):
    run(local, 76)
    local.time.advance(days=60)
    local.restart()
    run(local)
    local.clock.known = False
    run(local, 60, step=20)
    local.clock.known = True
    run(local, 12)
    assert has_face(local, revoked)
    run(local, 1)
    assert not has_face(local, revoked)


def test_a_face_is_kept_for_a_time_or_until_further_notice(local, revoked):
    ben = add(local, "Ben", 5, ends=YESTERDAY)
    owner = local.owner()
    form = owner.form("/retention", "/retention/leavers")
    for bad in ("2030-01-06", "2300-01-01", "soon"):
        assert form.send(ids=[revoked], do="keep", until=bad).status_code == 400
    form.save(ids=[revoked], do="keep", until="2030-07-05")
    decide(owner, ben, "keep")
    run(local, 175, step=7)
    assert has_face(local, revoked) and notices(local)
    run(local, 7)
    assert not has_face(local, revoked) and has_face(local, ben) and not notices(local)
    local.call("DELETE", f"leavers/{ben}/keep")
    run(local, 13)
    assert has_face(local, ben)
    run(local, 1)
    assert not has_face(local, ben)


def test_never_erases_nobody_and_turning_it_on_asks_and_gives_notice(local, revoked):
    assert local.call("PATCH", "settings", {"leaver_days": None})["leaver_days"] is None
    assert local.api.patch("settings", json={"leaver_days": 13}).status_code == 400
    run(local, 400, step=100)
    owner = local.owner()
    owner.form("/settings").save()
    owner.form("/settings").save(leaver_days="30")
    assert local.get("settings")["leaver_days"] is None
    owner.form("/settings").save(leaver_days="30", confirmed="1")
    run(local, 13)
    assert has_face(local, revoked)
    run(local, 1)
    assert not has_face(local, revoked)


def test_erasing_now_asks_first_and_spares_whoever_is_back(local, revoked):
    ben = add(local, "Ben", 5, ends="2029-12-01")
    local.train()
    owner = local.owner()
    form = owner.form("/retention", "/retention/leavers")
    form.send(ids=[revoked, ben], do="erase")
    question = owner.form("/retention", "/retention/leavers")
    local.change(ben, ends=None)
    sent = question.send(do="erase")
    assert sent.status_code == 409 and has_face(local, revoked) and has_face(local, ben)
    viewer = local.client(tokens.add_token(local.site, TERMINAL, "viewer", "viewer"))
    assert viewer.post(f"leavers/{revoked}/erase").status_code == 403
    decide(owner, revoked, "erase")
    assert not has_face(local, revoked)


@pytest.mark.parametrize("do", ["erase", "keep out", "release"])
def test_an_old_page_undoes_no_keeping(local, revoked, do):
    local.train()
    form = local.owner().form(f"/people/{revoked}", f"/people/{revoked}/leaving")
    local.call("PUT", f"leavers/{revoked}/keep", {})
    assert form.send(do=do).status_code == 409 and leavers(local)["Ada"]["kept"]


def test_a_revoked_face_that_is_a_members_too_is_not_erased(local, front):
    revoked = local.add("Ada", 12)
    local.add("Ben", 5)
    twin = local.add("Eve", 12, photos=range(6, 11))
    local.change(revoked, revoked=True)
    assert local.api.post(f"leavers/{revoked}/erase").status_code == 409  # it is not yet compared
    run(local, 200, step=20)
    assert leavers(local)["Ada"]["resembles"] == [{"id": twin, "name": "Eve", "is_same_face": True}]
    for verb in ("erase", "keep-out"):
        assert local.api.post(f"leavers/{revoked}/{verb}").status_code == 409
    assert has_face(local, revoked) and notices(local) and not front.sync().admits(twin)
    local.change(twin, revoked=True)
    run(local, 13)
    assert has_face(local, revoked)
    run(local, 1)
    assert not has_face(local, revoked)


def test_a_look_alike_waits_for_a_decision_and_can_be_kept_out(local, revoked):
    ben = add(local, "Ben", 5)
    local.train()
    local.sql("INSERT INTO findings VALUES ('look-alike', ?, ?)", ben, revoked)
    run(local, 200, step=20)
    assert local.api.post(f"leavers/{revoked}/erase").status_code == 409
    decide(local.owner(), revoked, "keep out")
    local.call("DELETE", f"people/{revoked}")
    local.train()
    assert local.site.is_trained and not leavers(local) and not notices(local)
    assert local.sql("SELECT count(*) FROM photos WHERE kept_out NOT NULL") == [(2,)]
    assert traces(local.root, photo(12))


def test_an_upgraded_site_erases_nothing_until_an_owner_agrees_to_what_was_shown(local, revoked):
    as_if_upgraded(local)
    run(local, 400, step=100)
    owner = local.owner()
    assert has_face(local, revoked) and 'href="/retention"' in owner.page("/")
    manager = local.client(tokens.add_token(local.site, TERMINAL, "manager", "manager"))
    seen = {"seen": local.get("retention")["seen"]}
    assert manager.post("retention/agreement", json=seen).status_code == 403
    for change in (
        lambda: add(local, "Ben", 5, ends=YESTERDAY),
        lambda: local.call("PATCH", "settings", {"days": 10}),
    ):
        form = owner.form("/retention", "/retention/agree")
        change()
        assert form.send().status_code == 409
    owner.form("/retention", "/retention/agree").save()
    run(local, 13)
    assert has_face(local, revoked)
    run(local, 1)
    assert not has_face(local, revoked)


@pytest.mark.slow
@pytest.mark.parametrize("witness", ["the replaced site", "the door"])
def test_a_restore_waits_for_its_check_and_then_gives_notice_afresh(local, revoked, witness):
    run(local, 76)
    run(local, 13)
    restore(local, back_up(local), witness)
    run(local, 40, step=20)
    backups.confirm(local.site, TERMINAL)
    run(local, 13)
    assert has_face(local, revoked)
    run(local, 1)
    assert not has_face(local, revoked)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("backup", "later", "restored"), [(90, 30, 30), (30, 90, 30), (None, 90, 90), (90, None, None)]
)
def test_a_restore_takes_the_shorter_time_and_undoes_no_keeping(
    local, revoked, backup, later, restored
):
    local.call("PATCH", "settings", {"leaver_days": backup})
    path = back_up(local)
    local.call("PATCH", "settings", {"leaver_days": later})
    local.call("PUT", f"leavers/{revoked}/keep", {"until": "2031-01-01"})
    restore(local, path)
    assert local.get("settings")["leaver_days"] == restored
    assert leavers(local)["Ada"]["kept_until"] == "2031-01-01" and ("face-kept", "Ada") in held(
        local
    )


@pytest.mark.parametrize("unagreed", ["the backup", "the replaced site"])
def test_a_restore_turns_on_no_deletion(local, unagreed):
    if unagreed == "the backup":
        as_if_upgraded(local)
    path = back_up(local)
    local.call("POST", "retention/agreement", {"seen": local.get("retention")["seen"]})
    if unagreed == "the replaced site":
        as_if_upgraded(local)
    restore(local, path)
    assert not local.get("retention")["agreed"]


@pytest.mark.parametrize("seed", range(2))
def test_whatever_happens_a_face_goes_only_after_14_days_on_now(local, revoked, seed):
    choose, noticed = random.Random(seed).choice, 0
    moves = [
        lambda: local.change(revoked, revoked=choose([True, True, False])),
        lambda: local.change(revoked, ends=choose([None, "2020-01-01", "2030-03-01"])),
        lambda: setattr(local.clock, "error", timedelta(days=choose([-300, 0, 0, 400]))),
        lambda: setattr(local.clock, "known", choose([True, True, False])),
        lambda: local.call("PATCH", "settings", {"leaver_days": choose([14, 90, None])}),
        *[lambda: None] * 3,
    ]
    for _ in range(60):
        choose(moves)()
        run(local)
        noticed = noticed + 4 if notices(local) else 0
        run(local, 4)
        if not has_face(local, revoked):
            assert noticed >= 14
            return
    local.clock.known = True
    local.call("PATCH", "settings", {"leaver_days": 14})
    local.change(revoked, ends="2020-01-01")
    run(local, 14)
    assert not has_face(local, revoked)
