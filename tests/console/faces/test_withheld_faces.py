"""From a manager's word on, a wrong face opens no door, while its person's keys go on working."""

import pytest

from consoles import ADA, BEN, CARL, words_on
from facevote_access.protocol import FIRST_RULES
from facevote_console.access import access_check
from facevote_console.doors import confirmed
from facevote_console.jobs import Jobs
from facevote_console.people import photos, review_answers
from facevote_console.people.withheld_faces import withhold_face
from facevote_console.site.core import TERMINAL
from facevote_console.training import training
from visitors import cards, code_for_face, let_in_as, visit


def take_only_rules(door, **facts):
    """Let a door take and confirm its revision, with no training and no download."""
    for _ in range(3):
        door._poll(facts)
    return door


def withhold(console, person):
    with console.site.db.write():
        withhold_face(console.site, person)


def give_pin(console, person):
    return console.call("POST", f"people/{person}/pin", {})["pin"]


def checked(console, person):
    (answer,) = console.get(f"people/{person}/access")
    return answer["code"]


OTHER_WORDS = [
    pytest.param(word, marks=pytest.mark.slow)
    for word in ("keep out", "undo", "delete the snapshot")
]


@pytest.mark.parametrize("word", ["is not", *OTHER_WORDS])
def test_a_wrong_face_is_refused_until_the_door_confirms_a_new_model(local, front, owner, word):
    dora = local.add("Dora")
    pin = give_pin(local, dora)
    visit(front, CARL, 1)
    cards(local, owner)[0].form.save(answer="is", person="Dora")
    assert let_in_as(front.sync(), CARL) == "Dora"

    if word == "undo":
        review_answers.undo(local.site, TERMINAL, 1)
    elif word == "delete the snapshot":
        photos.remove(local.site, TERMINAL, photos.first(local.site, dora))
    else:
        visit(front, CARL, 1, "granted", "face", person_id=dora, score=0.5)
        (card,) = cards(local, owner)
        card.form.save(answer=word, **(card.tick or {}))
    assert [door.id for door in confirmed.still_admitting(local.site, dora)] == [front.id]

    for step in (lambda: None, local.train, local.restart):
        step()
        take_only_rules(front)
        Jobs(local.site).lift_bars()
        assert code_for_face(take_only_rules(front), "Dora") == "face-withheld"
        assert (let_in_as(front, CARL), let_in_as(front, BEN)) == (None, "Ben")
        assert (front.present(pin=pin), checked(local, dora)) == ("pin", None)

    front.sync()
    Jobs(local.site).lift_bars()
    assert let_in_as(front.sync(), CARL) is None
    assert not front.setup.rules.is_face_withheld("Dora")


def delete_a_photo(console, browser, person):
    return words_on(browser.do(f"/photos/{photos.first(console.site, person)}/delete"))


def test_deleting_an_ordinary_photo_withholds_only_that_face(local, front, owner, ada):
    pin = give_pin(local, ada)
    assert "Any PIN or card of theirs still works" in delete_a_photo(local, owner, ada)
    for step in (lambda: None, local.train):
        step()
        assert code_for_face(take_only_rules(front), "Ada") == "face-withheld"
        assert (front.present(pin=pin), let_in_as(front, BEN)) == ("pin", "Ben")

    front.sync()
    Jobs(local.site).lift_bars()
    assert let_in_as(front.sync(), ADA) == "Ada"


def test_the_checker_agrees_with_the_door(local, front, ada):
    withhold(local, ada)
    assert checked(local, ada) == code_for_face(take_only_rules(front), "Ada") == "face-withheld"
    pin = give_pin(local, ada)
    assert (checked(local, ada), take_only_rules(front).present(pin=pin)) == (None, "pin")
    local.call("PATCH", f"doors/{front.id}", {"modes": {"face_and_pin": ["always"]}})
    assert checked(local, ada) == "face-withheld" and not take_only_rules(front).admits(ada)


def test_an_older_door_refuses_the_person_altogether(local, front, owner, ada):
    pin = give_pin(local, ada)
    front.sync(enforces=FIRST_RULES)
    assert "refuses their PIN and cards too" in delete_a_photo(local, owner, ada)
    take_only_rules(front, enforces=FIRST_RULES)
    assert code_for_face(front, "Ada") == front.present(pin=pin) == checked(local, ada) == "revoked"
    assert not access_check.ask(local.site, ada)[0].is_doors_own

    front.sync(enforces=FIRST_RULES)
    Jobs(local.site).lift_bars()
    assert let_in_as(front.sync(enforces=FIRST_RULES), ADA) == "Ada"


def test_a_training_that_began_before_the_word_lifts_nothing(local, front, ada, monkeypatch):
    train = local.site.trainer.do

    def train_and_withhold(task):
        trained = train(task)
        withhold(local, ada)
        return trained

    training.try_again(local.site)
    with monkeypatch.context() as late:
        late.setattr(local.site.trainer, "do", train_and_withhold)
        training.train(local.site)
    take_only_rules(front).syncer.fetch_model()
    take_only_rules(front)
    Jobs(local.site).lift_bars()
    assert code_for_face(take_only_rules(front), "Ada") == "face-withheld"
