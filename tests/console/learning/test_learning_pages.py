"""Sightings and learning, through the pages and the API."""

import pytest

from consoles import ADA, words_on
from facevote_console.auth import tokens
from facevote_console.errors import Conflict
from facevote_console.people import review_answers
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor
from learnt_rows import kept, key_of, sight
from logins import Login
from sightings import cells_of, deliver, sighting, start_learning

FACE = b"\xff\xd8\xff a face"
QUESTION = "May the doors learn your people?"


@pytest.fixture
def ada(local):
    id = local.add("Ada <b>", ADA, photos=[1])
    local.call("POST", f"people/{id}/pin", {})
    return id


@pytest.fixture
def door(local, ada, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def owner(local):
    return local.owner()


def offer(local, person, door, **columns):
    return sight(local, person, door.id, kind="offer", state="pending", **columns)


def vouched(local, person, door, **columns):
    key = key_of(local, person)["digest"]
    return sight(local, person, door.id, key, state="pending", **columns)


def upgrade(local):
    local.sql("UPDATE facts SET value = json_remove(value, '$.learns') WHERE name = 'preferences'")


def test_the_api_lists_sightings_without_codes_and_shows_a_viewer_no_face(local, ada, door):
    local.call("PATCH", "settings", {"snapshots": True})
    learnt = sight(local, ada, door.id)
    local.time.advance(minutes=1)
    waits = vouched(local, ada, door, picture=FACE)
    viewer = local.client(tokens.add_token(local.site, TERMINAL, "viewer", "viewer"))
    first, second = viewer.get(f"people/{ada}/sightings").json()["items"]
    assert first == {
        **{"id": waits, "pending": True, "door": door.id, "door_name": "Front door"},
        **{"time": "2030-01-07T12:01:00Z", "kind": "key", "score": 0.8, "anchor_score": 0.7},
        **{"approved": False, "has_picture": True},
    }
    assert (second["id"], second["pending"]) == (learnt, False)
    assert viewer.get(f"sightings/{waits}/picture").status_code == 403
    assert local.api.get(f"sightings/{waits}/picture").content == FACE
    page = Login(local, "Vera", "viewer").browser.page(f"/people/{ada}")
    assert "1 sighting waits" in page and waits not in page and "/forget" not in page
    for path in ("people/nobody/sightings", "people/nobody/recognition", "sightings/no/picture"):
        assert local.api.get(path).status_code == 404


def test_rejecting_forgetting_and_declining_through_the_api(local, ada, door, tmp_path):
    back = InProcessDoor(local, tmp_path / "back", "Back door")
    here, there = sight(local, ada, door.id), sight(local, ada, back.id)
    waits = offer(local, ada, door)
    local.call("POST", f"sightings/{waits}/reject")
    assert local.api.post(f"sightings/{waits}/approve").status_code == 404
    assert local.api.post(f"sightings/{here}/reject").status_code == 409
    assert kept(local) == {here, there}
    local.call("DELETE", f"people/{ada}/sightings", params={"door": door.id})
    assert kept(local) == {there}
    assert local.get(f"people/{ada}")["learns"] is True
    assert local.change(ada, learns=False)["learns"] is False
    assert kept(local) == set()
    assert local.call("PATCH", "settings", {"learns": False})["learns"] is False
    assert local.api.patch("settings", json={"learns": None}).status_code == 400


def test_review_says_what_each_sighting_rests_on(local, ada, door, owner):
    local.call("PATCH", "settings", {"snapshots": True})
    for day in ("2030-01-06", "2030-01-07", "2030-01-07"):
        vouched(local, ada, door, day=day)
    words = words_on(owner.page("/review"))
    assert "Was this Ada <b>?" in words and "Their own PIN or card vouched" in words
    assert "on 2 of 3 days" in words and "you go by your own word" in words
    assert "approving lets that person in as Ada" in words

    local.time.advance(minutes=1)
    offers = [offer(local, ada, door, picture=FACE) for _ in range(10)]
    assert "13 sightings to approve" in owner.page("/")
    assert owner.page("/review").count("Their own PIN or card vouched") == 3
    last = owner.page("/review?sightings=999")
    assert "No PIN or card vouched" in last and "your own word" not in last
    assert f"/sightings/{max(offers)}/picture" in last and "/photos/" in last


def test_one_visit_needs_one_answer(local, ada, door, owner):
    local.call("PATCH", "settings", {"snapshots": True})
    refusal = {"nearest": "Ada <b>", "nearest_id": ada, "score": 0.5, "snapshot": FACE}
    door.saw("denied", "unknown", **refusal)
    local.time.advance(minutes=5)
    door.saw("denied", "unknown", **refusal)
    door.saw("denied", "unknown", snapshot=FACE)  # someone else, at the same moment
    assert "3 visits to review" in owner.page("/")
    waits = offer(local, ada, door, picture=FACE)
    assert "2 visits to review" in owner.page("/")

    form = owner.form(f"/people/{ada}", f"/sightings/{waits}")
    assert "How well doors know them" in form.save(answer="no")
    assert form.send(answer="no").status_code == 303
    assert kept(local) == set() and "2 visits to review" in owner.page("/")
    ((answer,),) = local.sql("SELECT id FROM answers")
    owner.do(f"/review/answers/{answer}/undo")
    assert "3 visits to review" in owner.page("/")


def test_review_never_says_that_it_undid_an_approval(local, ada, door, owner, networks):
    start_learning(local, networks)
    local.call("PATCH", "settings", {"snapshots": True})
    door.saw("denied", "unknown", nearest="Ada <b>", nearest_id=ada, score=0.5, snapshot=FACE)
    local.call("POST", f"sightings/{offer(local, ada, door, picture=FACE)}/approve")
    page = owner.page("/review")
    assert "Approved as Ada <b>" in words_on(page) and "/undo" not in page
    assert f"/people/{ada}#learnt" in page
    ((answer,),) = local.sql("SELECT id FROM answers")
    with pytest.raises(Conflict, match="Forget what was learnt"):
        review_answers.undo(local.site, TERMINAL, answer)


def test_an_old_page_does_not_undo_a_later_refusal_to_be_learnt(local, ada, door, owner):
    sight(local, ada, door.id)
    page, action = f"/people/{ada}", f"/people/{ada}/learns"
    assert "They have declined to be learnt" in owner.form(page, action).save()
    assert kept(local) == set()
    old = owner.form(page, action)
    owner.form(page, action).save()
    assert local.get(f"people/{ada}")["learns"] is True
    local.change(ada, learns=False)
    assert old.send().status_code == 409
    assert local.get(f"people/{ada}")["learns"] is False


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_upgraded_site_asks_its_owner_until_it_is_answered(local, owner, answer):
    upgrade(local)
    settings, late = owner.form("/settings"), owner.form("/", "/settings/learning")
    owner.form("/settings").save(days="100")
    assert QUESTION in owner.page("/")
    assert QUESTION not in owner.form("/", "/settings/learning").save(answer=answer)
    assert late.send(answer="no" if answer == "yes" else "yes").status_code == 409
    settings.save(snapshot_days="20")
    assert local.get("settings")["learns"] is (answer == "yes")


def test_switching_off_asks_first(local, ada, door, owner):
    learnt = sight(local, ada, door.id)
    asked = owner.form("/settings").save(learns=[])
    assert "deleted for good: 1 sighting" in asked and kept(local) == {learnt}
    owner.form("/settings").save(learns=[], confirmed="1")
    assert kept(local) == set() and local.get("settings")["learns"] is False
    owner.form("/settings").save(learns="on")
    assert local.get("settings")["learns"] is True


def test_an_approval_shows_only_once_the_door_has_confirmed_it(local, networks, tmp_path, owner):
    start_learning(local, networks)
    ada, door = local.add("Ada", ADA, photos=[1]), InProcessDoor(local, tmp_path / "front")
    door.sync(learns=True)
    for number in (2, 3):
        deliver(door, sighting(door, ada, cells_of(local, ADA, number), "offer", 0.5))
    first, second = local.get(f"people/{ada}/sightings")
    assert "goes by their photos alone." in words_on(owner.page(f"/people/{ada}"))

    owner.form("/review", f"/sightings/{first['id']}").save(answer="yes")
    local.call("POST", f"sightings/{second['id']}/approve")
    assert [each["pending"] for each in local.get(f"people/{ada}/sightings")] == [False, False]
    local.train()
    assert local.get(f"people/{ada}/recognition")[0]["learnt"] is None
    assert "has not confirmed its latest model" in owner.page(f"/people/{ada}")
    door.sync(learns=True)
    words = words_on(owner.page(f"/people/{ada}"))
    assert "They need 0.55 there. The door has learnt from 2 visits." in words

    for number in (4, 5, 6, 7, 8):
        deliver(door, sighting(door, ada, cells_of(local, ADA, number), score=0.92))
    local.time.advance(hours=1)
    deliver(door.sync(learns=True))
    door.sync(learns=True)
    words = words_on(owner.page(f"/people/{ada}"))
    assert "Front door: recognised easily 7 scores on record, usually scoring 0.92" in words
    assert "They need 0.62 there, a threshold of their own" in words

    local.change(ada, groups=[])
    door.sync(learns=True)
    assert "They need" not in owner.page(f"/people/{ada}")
    owner.form(f"/people/{ada}", f"/people/{ada}/forget").save()
    assert local.get(f"people/{ada}/recognition") == []


@pytest.mark.parametrize("by_days", [False, True])
def test_a_late_rejection_drops_what_was_learnt(local, ada, door, owner, by_days):
    grant = sight(local, ada, door.id)
    waits, other = vouched(local, ada, door), vouched(local, ada, door)
    old_tab, older_tab = (owner.form("/review", f"/sightings/{waits}") for _ in range(2))
    if by_days:
        local.sql("UPDATE sightings SET state = 'learnt'")
    else:
        local.sql(f"UPDATE sightings SET state = 'learnt', is_approved = 1 WHERE id = '{waits}'")
    refusal = words_on(older_tab.send(answer="yes").text)
    assert "Forget what was learnt" in refusal and "had typed" not in refusal
    assert "It had been learnt meanwhile" in old_tab.save(answer="no")
    assert kept(local) == ({grant} if by_days else {grant, other})
    assert local.sql("SELECT person FROM disowned_faces") == [(ada,)]


def test_a_refused_form_shows_only_what_was_typed(local, ada, owner):
    refusal = owner.form(f"/people/{ada}").send(name="", external_id="E77", then="own-hours")
    typed = words_on(refusal.text).partition("had typed:")[2]
    assert "E77" in typed and "own-hours" not in typed and "Groups" not in typed


def test_a_key_says_what_would_go_with_it(local, ada, door, owner):
    def warnings():
        page = owner.page(f"/people/{ada}")
        return page.count("vouched for are dropped"), page.count("Doors refuse their face until")

    sight(local, ada, door.id)
    assert warnings() == (0, 0)
    vouched(local, ada, door)
    assert warnings() == (3, 0)
    sight(local, ada, door.id, key_of(local, ada)["digest"])
    assert warnings() == (3, 3)


def test_no_approval_is_offered_that_would_fail(local, ada, door, owner):
    waits = offer(local, ada, door)
    local.change(ada, revoked=True)
    assert waits not in owner.page("/review") and "to approve" not in owner.page("/")
    assert "cannot be approved now" in owner.page(f"/people/{ada}")
    local.change(ada, revoked=False)
    assert ">Approve<" in owner.page("/review")
    local.change(ada, groups=[])
    assert ">Approve<" not in owner.page("/review") and waits in owner.page("/review")


def test_near_misses_from_before_one_was_learnt_no_longer_count(local, ada, door):
    def miss_three_times():
        local.time.advance(minutes=1)
        ids = [vouched(local, ada, door) for _ in range(3)]
        local.sql("UPDATE visit_scores SET score = 0.01")
        return ids

    def how_well():
        (at,) = local.get(f"people/{ada}/recognition")
        return at["how_well"], at["usual_score"]

    door.sync()
    first, *_ = miss_three_times()
    assert how_well() == ("poorly", 0.01)
    local.sql(f"UPDATE sightings SET state = 'learnt' WHERE id = '{first}'")
    assert how_well() == (None, None)
    miss_three_times()
    assert how_well() == ("poorly", 0.01)


def test_the_page_gives_the_score_that_a_threshold_follows(local, ada, door, owner):
    door.sync()
    for _ in range(3):
        sight(local, ada, door.id)
    for _ in range(4):
        vouched(local, ada, door)
    local.sql("UPDATE visit_scores SET score = 0.65 + 0.24 * is_learnable")
    local.sql(f"INSERT INTO taught VALUES ('{ada}', '{door.id}', 3, 0.59)")
    words = words_on(owner.page(f"/people/{ada}"))
    assert "usually scoring 0.65" in words
    assert "0.59 there, a threshold of their own. Their" in words
    assert "fit to learn from, which usually score 0.89" in words


def test_what_was_learnt_can_be_forgotten_when_no_score_is_left(local, ada, door, owner):
    sight(local, ada, door.id)
    local.sql("DELETE FROM visit_scores")
    owner.form(f"/people/{ada}", f"/people/{ada}/forget").save()
    assert kept(local) == set()
