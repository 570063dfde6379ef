"""Refused and doubtful visits, and what managers say of them."""

import io
import json
import zipfile
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from consoles import ADA, CARL, STRANGER, photo, words_on
from facevote_access.protocol import Logged
from facevote_console.errors import Conflict
from facevote_console.history import history, intake, pruning
from facevote_console.jobs import Jobs
from facevote_console.people import review, review_answers
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor
from visitors import cards, let_in_as, visit


@pytest.fixture
def vault(local, front, tmp_path):
    """A door that nobody may use, so its model holds no one."""
    return InProcessDoor(local, tmp_path / "vault", "Vault")


def answer_rows(owner, path="/review"):
    return BeautifulSoup(owner.page(path), "html.parser").select("[aria-labelledby=answers] li")


def undo_all(owner):
    for row in answer_rows(owner):
        owner.do(row.form["action"])


def test_review_says_when_snapshots_are_off(local, owner):
    assert "Snapshots are off" in owner.page("/review")


def test_review_groups_by_face_and_each_answer_can_be_undone(local, front, owner):
    carl = local.add("Carl")
    for person, number in ((CARL, 1), (STRANGER, 1), (CARL, 2)):
        visit(front, person, number)
    carls, strangers = cards(local, owner)
    assert (len(carls.visits), len(strangers.visits)) == (2, 1)
    assert "Not much like any of your people" in strangers.text

    strangers.form.save(answer="keep out")
    assert "To be looked at again on" in carls.form.save(answer="is", person="carl")
    assert owner.submit("/review", visits=carls.visits, answer="keep out").status_code == 409
    assert let_in_as(front.sync(), CARL) == "Carl"
    undo_all(owner)
    assert local.get(f"people/{carl}")["photos"] == 0
    assert local.sql("SELECT * FROM kept_out") == []
    assert let_in_as(front.sync(), CARL) is None
    assert len(cards(local, owner)) == 2


def test_a_face_that_was_wrongly_let_in_is_kept_out(local, front, owner, ada):
    visit(front, ADA, 6, "granted", "face", person_id=ada, score=0.5)
    (card,) = cards(local, owner)
    assert "the doors will refuse them" in card.text
    card.form.save(answer="is not")
    assert let_in_as(front.sync(), ADA, 6) is None

    exported = zipfile.ZipFile(io.BytesIO(local.api.get(f"people/{ada}/export").content))
    assert json.loads(exported.read("about.json"))["name"] == "Ada"
    assert photo(ADA, 3) in map(exported.read, exported.namelist())
    assert {f"snapshots/{card.visits[0]}.jpg", "visits.csv"} < set(exported.namelist())
    local.call("PATCH", "settings", {"snapshots": False})
    assert local.sql("SELECT * FROM snapshots") == []


def test_a_member_at_a_door_that_is_not_hers_is_named_and_not_shut_out_unawares(
    local, front, vault, owner
):
    visit(vault, ADA, 6)
    (card,) = cards(local, owner)
    assert "This looks like Ada, whose groups do not have Vault." in card.text
    assert "Not much like" not in card.text
    refused = owner.submit("/review", visits=card.visits, answer="keep out")
    assert (refused.status_code, "looks like Ada" in refused.text) == (409, True)
    assert let_in_as(front.sync(), ADA, 6) == "Ada"
    card.form.save(answer="keep out", **card.tick)
    assert let_in_as(front.sync(), ADA, 6) is None


def test_the_checker_knows_that_a_members_own_face_is_kept_out(local, front, owner, ada):
    def checked(person):
        return local.get(f"people/{person}/access")[0]["code"]

    visit(front, ADA, 6, "granted", "face", person_id=ada, score=0.5)
    cards(local, owner)[0].form.save(answer="is not")
    assert (let_in_as(front.sync(), ADA, 6), checked(ada)) == (None, "unknown")
    assert checked(local.get("people", q="Ben")[0]["id"]) is None
    assert "seems to be their own" in words_on(owner.page("/access?person=Ada"))

    pin = local.call("POST", f"people/{ada}/pin", {})["pin"]
    assert (front.sync().present(pin=pin), checked(ada)) == ("pin", None)
    local.call("PATCH", f"doors/{front.id}", {"modes": {"face_and_pin": ["always"]}})
    assert checked(ada) == "unknown"
    undo_all(owner)
    assert front.sync().setup.recognizer.identify(photo(ADA, 6))[0].person == "Ada"
    Jobs(local.site).lift_bars()
    assert checked(ada) is None


def test_a_member_who_was_enrolled_after_the_page_was_shown_is_not_shut_out(local, front, owner):
    visit(front, CARL, 1)
    (card,) = cards(local, owner)
    local.add("Carl", CARL)
    assert card.tick is None
    assert card.form.send(answer="keep out").status_code == 409
    assert let_in_as(front.sync(), CARL) == "Carl"


def test_no_other_answer_shuts_a_member_out_unawares(local, front, owner):
    ben = local.get("people", q="Ben")[0]["id"]
    local.add("Carl")
    visit(front, ADA, 6, "granted", "face", person_id=ben, score=0.5)
    (card,) = cards(local, owner)
    for answer in ("is not", "is"):
        sent = owner.submit(
            "/review", visits=card.visits, answer=answer, suggested=ben, person="Carl"
        )
        assert (sent.status_code, "looks like Ada" in sent.text) == (409, True)


def test_ruling_a_member_out_drops_only_the_suggestion(local, vault, owner):
    visit(vault, ADA, 6)
    cards(local, owner)[0].form.save(answer="is not")
    (card,) = cards(local, owner)
    assert "This looks like" not in card.text
    assert card.form.send(answer="keep out").status_code == 409
    assert answer_rows(owner)[0].img["src"] == f"/snapshots/{card.visits[0]}"


def test_a_face_that_is_kept_out_does_not_return_as_new(local, front, owner, ada):
    visit(front, STRANGER, 1)
    cards(local, owner)[0].form.save(answer="keep out")
    visit(front.sync(), STRANGER, 2)
    assert (cards(local, owner), review.waiting(local.site)) == ([], 0)
    assert "refused 1 more time" in words_on(owner.page("/review"))

    visit(front, STRANGER, 2, "granted", "face", person_id=ada, score=0.5)
    assert ["Only just let in" in card.text for card in cards(local, owner)] == [True]
    undo_all(owner)
    assert review.waiting(local.site) == 3


def test_every_answer_can_be_undone_and_has_its_picture(local, front, owner):
    for _ in range(12):
        visit(front, STRANGER, 1)
    *others, oldest = map(int, cards(local, owner)[0].visits)
    review_answers.keep_out(local.site, TERMINAL, [oldest])
    for event in others:
        review_answers.dismiss(local.site, TERMINAL, [event])
    older = BeautifulSoup(owner.page("/review"), "html.parser").find("a", string="Older answers")
    second_page = "/review" + older["href"].partition("#")[0]
    rows = answer_rows(owner) + answer_rows(owner, second_page)
    assert len({row.img["src"] for row in rows}) == 12

    local.call("PATCH", "settings", {"snapshots": False})
    first_answer = answer_rows(owner, second_page)[-1]
    assert owner.get(first_answer.img["src"]).headers["content-type"] == "image/jpeg"
    owner.do(first_answer.form["action"])
    assert local.sql("SELECT * FROM kept_out") == []
    assert owner.submit(first_answer.form["action"]).status_code == 404


def test_a_damaged_snapshot_or_answer_is_refused_in_words(local, front, owner):
    front.saw("denied", "unknown", snapshot=b"no picture")
    (card,) = cards(local, owner)
    for answer, status in (("keep out", 400), ("", 400), ("is not", 404), ("dismiss", 303)):
        assert owner.submit("/review", visits=card.visits, answer=answer).status_code == status


@pytest.mark.parametrize("code", ["spoof", "too-dark", "no-colour", "scene-unknown"])
def test_a_face_that_was_not_proved_live_is_never_enrolled(local, code):
    local.call("PATCH", "settings", {"snapshots": True})
    door = local.call("POST", "doors", {"name": "Front"})["id"]
    logged = Logged(1, local.time.now, "denied", code, "", "", snapshot=photo(ADA))
    intake.take(local.site, door, [logged])
    with pytest.raises(Conflict, match="cannot be enrolled"):
        review_answers.this_is(local.site, TERMINAL, [1], local.add("Ada"))


def test_history_is_corrected_once_and_pruned_by_age(local):
    local.call("PATCH", "settings", {"snapshots": True})
    site, now = local.site, local.time.now
    door = local.call("POST", "doors", {"name": "Front"})["id"]
    times = [now - timedelta(days) for days in (100, 30, 1)]
    times += [now.replace(1970), now.replace(2999, 1, 1)]
    grants = [
        Logged(n, x, "granted", "face", "", "", snapshot=b"jpeg") for n, x in enumerate(times)
    ]
    for batch in (grants, [Logged(2, times[2], "denied", "gpio", "", "")], grants):
        intake.take(site, door, batch)
    pruning.prune(site)
    kept = history.events(site, history.Filter(), 10)
    assert [(x.event, x.has_snapshot) for x in kept] == [
        *[("granted", True)] * 2,  # a clock that cannot be right gives way to the console's
        ("denied", True),
        ("granted", False),
    ]
