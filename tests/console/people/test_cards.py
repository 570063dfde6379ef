"""Cards are given by their printed numbers or by showing them, and no digit of one is kept."""

import json

import pytest

from card_cases import CASES, show, with_parity
from consoles import words_on
from facevote_access.card_digests import of_read
from facevote_access.cards import read_card
from facevote_access.keys import key_digest
from facevote_access.protocol import ShownCard
from facevote_console.auth import tokens
from facevote_console.people import card_changes
from facevote_console.site.core import TERMINAL
from in_process_door import InProcessDoor
from paired_doors import paired_site


@pytest.fixture
def paired(tmp_path, pins, monkeypatch):
    with paired_site(tmp_path, monkeypatch) as site:
        yield site


def member(console, name, groups=(1,)):
    person = {"name": name, "face": False, "consent": False, "groups": groups}
    return console.call("POST", "people", person)["id"]


def give(console, person, number, **more):
    return console.api.post(f"people/{person}/cards", json={"number": number, **more})


def store_as_released(console, person, text):
    """Store a card as the first release did: by the digest of one text."""
    site = console.site
    digest = key_digest("card", text, site.db.fact("salt"))
    with site.db.write():
        site.db.sqlite.execute(
            "INSERT INTO keys (id, digest, kind, person, created) VALUES (?, ?, 'card', ?, 0)",
            (digest[:12], digest, person),
        )
        site.advance()


def shown_now(console, text, bits=None, ending=""):
    read, number = of_read(text, bits, console.site.db.fact("salt"))
    return ShownCard(read, ending, console.clock.stamp(), number)


def test_printed_numbers_open_for_their_cards_and_no_other(paired):
    console = paired.console
    for typed, *_ in [*CASES, ("2001",), ("0x12345678",)]:
        assert give(console, paired.ada, typed).status_code == 201
    paired.device.sync()
    with paired.running() as door:
        for typed, bits, data, opens in CASES:
            assert (show(door, data, bits) == "Ada") == opens, typed
        assert {show(door, x) for x in ("8a410cf3", "7B3CA15D", "0x7B3CA15D")} == {"Ada"}
        assert with_parity(1000) == 2001
        assert [show(door, 1000, 37), show(door, "12345678")] == [None, None]
    # A released door knows only the digest of what its reader typed.
    assert paired.device.present(card="8A410CF3") == "card"


def test_cards_of_the_first_release_open_as_before(paired):
    for text in ("8A410CF3", "ZX1234", "98765432", str(with_parity(9100234567)), "2001"):
        store_as_released(paired.console, paired.ada, text)
    paired.device.sync()
    with paired.running() as door:
        cards = ("8A410CF3",), ("zx1234",), (98765432, 34), (9100234567, 37), (1000, 37)
        assert {show(door, *card) for card in cards} == {"Ada"}
        assert show(door, 2001, 37) is None


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("8A410CF3", ["8A:41:0C:F3", "2319518963", "0x8a410cf3"]),
        ("X7B3CA15D", ["0x7B3CA15D", "7b3ca15d", "2067571037"]),
        (str(with_parity(9100234567)), ["9100234567"]),
        ("4220871", ["042:20871"]),
    ],
)
def test_a_card_of_the_first_release_goes_to_nobody_else(local, stored, typed):
    ada, bob = member(local, "Ada"), member(local, "Bob")
    store_as_released(local, ada, stored)
    assert {give(local, bob, each).status_code for each in typed} == {409}
    assert [give(local, ada, typed[0]).status_code for _ in range(2)] == [201, 409]
    assert len(local.get(f"people/{ada}/keys")) == 1


@pytest.mark.parametrize("also_stored", [None, "789888"])
@pytest.mark.parametrize("way", ["page", "API"])
def test_retyping_replaces_a_card_that_was_run_together(local, tmp_path, way, also_stored):
    ada = member(local, "Ada")
    store_as_released(local, ada, "123456")
    (wrong,) = local.get(f"people/{ada}/keys")
    if also_stored:
        store_as_released(local, ada, also_stored)
    if way == "page":
        assert "It replaces a card" in local.owner().do(f"/people/{ada}/cards", number="12:3456")
    else:
        assert give(local, ada, "12:3456").json()["replaced"] == wrong["id"]
    door = InProcessDoor(local, tmp_path / "door")
    assert [door.present(card=x) for x in ("789888", "123456")] == ["card", "unknown-card"]
    assert len(local.get(f"people/{ada}/keys")) == 1


def test_retyping_takes_the_wrong_card_from_someone_who_has_the_right_one(local):
    ada = member(local, "Ada")
    store_as_released(local, ada, "123456")
    right = give(local, ada, "789888").json()["id"]
    given = give(local, ada, "12:3456", label="Blue fob").json()
    assert (given["id"], given["label"]) == (right, "Blue fob")
    assert [key["id"] for key in local.get(f"people/{ada}/keys")] == [right]


def test_retyping_leaves_a_card_that_is_really_theirs(local, tmp_path):
    ada, long_card = member(local, "Ada"), str(with_parity(100000))
    for text in ("123456", long_card):
        store_as_released(local, ada, text)
    shown = shown_now(local, "123456")
    door = InProcessDoor(local, tmp_path / "door").sync(shown_card=shown)
    local.owner().do(f"/people/{ada}/cards", shown=shown.digest)
    assert [give(local, ada, x).json()["replaced"] for x in ("12:3456", "100000")] == [None, None]
    assert {door.sync().present(card=x) for x in ("123456", "789888", long_card)} == {"card"}


def test_one_card_has_one_holder_in_every_spelling(local):
    ada, bob = member(local, "Ada"), member(local, "Bob")
    key = give(local, ada, "042:20871", label="Blue fob").json()
    assert (key["format"], key["label"], key["ending"]) == ("26-bit", "Blue fob", None)
    assert "2773383" in key["understood"]
    assert {give(local, bob, x).status_code for x in ("2773383", "2A:51:87", "42,20871")} == {409}
    assert give(local, bob, "4220871").status_code == 201
    (meaning,) = local.call("POST", "cards/check", {"number": "0x2A5187"})["items"]
    assert [(x["key"], x["person"]) for x in meaning["holders"]] == [(key["id"], "Ada")]


def test_two_meanings_are_asked_about_and_only_the_answer_is_stored(local, tmp_path):
    ada, owner = member(local, "Ada"), local.owner()
    assert give(local, ada, "12:34:56:78").json()["field"] == "format"
    assert give(local, ada, "12:3456", format="decimal").status_code == 400
    meanings = local.call("POST", "cards/check", {"number": "12,345"})["items"]
    assert [each["format"] for each in meanings] == ["decimal", "26-bit"]
    assert 'value="hexadecimal"' in owner.do(f"/people/{ada}/cards", number="12:34:56:78")
    assert local.get(f"people/{ada}/keys") == []
    answered = owner.do(f"/people/{ada}/cards", number="12:34:56:78", format="hexadecimal")
    assert "305419896" in answered
    assert "305419896" not in owner.page(f"/people/{ada}")
    door = InProcessDoor(local, tmp_path / "door")
    assert [door.present(card=x) for x in ("305419896", "12345678")] == ["card", "unknown-card"]


def test_a_shown_card_is_given_and_found_and_then_forgotten(paired):
    console, owner = paired.console, paired.console.owner()
    page, bob = f"/people/{paired.ada}", member(console, "Bob")
    with paired.running() as door:
        assert show(door, 9100234567, 37) is None
        paired.step_until(lambda: 'name="shown"' in owner.page(page))
        owner.do(f"{page}/cards", shown=paired.statuses[-1].shown_card.digest, label="Blue fob")
        assert give(console, bob, "9100234567").status_code == 409
        paired.step_until(lambda: show(door, 9100234567, 37) == "Ada")
        paired.step_until(lambda: paired.statuses[-1].known_card)
        assert "Blue fob" in words_on(owner.page("/cards"))
        assert not (paired.device.folder / "door.state/card.json").exists()
        door.clock.now += 121
        paired.step_until(lambda: not paired.statuses[-1].known_card)
        assert paired.statuses[-1].shown_card is None


def test_a_typed_card_is_named_at_a_door_that_is_not_its_holders(paired):
    console = paired.console
    bob = member(console, "Bob", groups=[])
    for typed in ("9100234567", "8A:41:0C:F3", "2001"):
        give(console, bob, typed)
    with paired.running() as door:
        for card in ((1000, 37), (9100234567, 37), (2319518963, 34), ("8A410CF3",)):
            assert show(door, *card) is None
        paired.step_until(lambda: len(console.get("events", event="denied")) == 4)
    assert [x["person"] for x in console.get("events", event="denied")] == [*["Bob"] * 3, None]


def test_the_digits_that_a_released_door_sends_are_struck_out(local, tmp_path):
    ada, owner = member(local, "Ada"), local.owner()
    card = shown_now(local, "9876QZQZ", ending="QZQZ")
    door = InProcessDoor(local, tmp_path / "door").sync(shown_card=card)
    viewer = local.client(tokens.add_token(local.site, TERMINAL, "viewer", "viewer", 1))
    assert card.digest not in viewer.get("doors").text
    assert viewer.post("cards/check", json={"number": "1234567"}).status_code == 403
    said = owner.page(f"/people/{ada}") + owner.do(f"/people/{ada}/cards", shown=card.digest)
    assert door.sync().present(card="9876QZQZ") == "card"
    said += json.dumps([local.get(x) for x in ("changes", "doors", f"people/{ada}/keys")])
    assert "QZQZ" not in said + "".join(local.site.db.sqlite.iterdump())


def test_a_label_can_change_and_holds_no_number(local):
    ada, owner = member(local, "Ada"), local.owner()
    assert give(local, ada, "1234567", label="ends in 4567").json()["field"] == "label"
    key = give(local, ada, "1234567").json()["id"]
    old_tab = owner.form(f"/people/{ada}", f"/keys/{key}/label")
    assert local.call("PATCH", f"keys/{key}", {"label": "<b>Fob 2"})["label"] == "<b>Fob 2"
    old_tab.save()
    assert "<b>Fob 2" in words_on(owner.page(f"/people/{ada}"))
    assert local.get("changes")[0]["kind"] == "card-labelled"


def test_many_cards_given_twice_change_nothing_and_may_change_hands(local):
    site, ada, bob = local.site, member(local, "Ada"), member(local, "Bob")
    store_as_released(local, ada, "8A410CF3")

    def apply(wanted):
        cards = {id: [*map(read_card, texts)] for id, texts in wanted.items()}
        hashed = card_changes.hash_cards(site, [x for each in cards.values() for x in each])
        with site.db.write():
            stored = card_changes.SiteCards(site)
            changes = [stored.change(id, [hashed[x] for x in cards[id]], True) for id in cards]
            card_changes.store(site, TERMINAL, changes)
        return [(len(x.added), len(x.completed), len(x.removed)) for x in changes]

    first = {ada: ["8A:41:0C:F3", "042:20871"], bob: ["2067571037", "0x7B3CA15D"]}
    assert apply(first) == [(1, 1, 0), (1, 0, 0)]
    assert apply(first) == [(0, 0, 0), (0, 0, 0)]
    assert apply({ada: ["0x7B3CA15D"], bob: ["2773383"]}) == [(1, 0, 2), (1, 0, 1)]
