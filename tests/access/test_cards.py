"""A card's number is read as it is printed, and nothing with two meanings is guessed."""

import random

import pytest

from facevote_access.cards import AmbiguousCard, Card, read_card, read_cards
from facevote_models.errors import FacevoteError

SPELLINGS = {
    2773383: [
        *("2773383", " 0002773383\n", "2,773,383", "2 773 383", "2.773.383", "2'773'383"),
        *("2\N{NO-BREAK SPACE}773\N{NO-BREAK SPACE}383", "0002773383 042,20871"),
        *("042:20871", "42,20871", "042, 20871", "42-20871", "42 20871", "42/20871", "42.20871"),
        *("FC 42 CN 20871", "fc:42 cn:20871", "FC42CN20871", "FC 42 20871", "FC 42, ID 20871"),
        "Facility code 42, card number 20871",
    ],
    789888: ["12:3456", "12-3456", "12 3456", "012,03456"],
    786777: ["12:345", "12-345", "012,345"],
    2319518963: [
        "8A:41:0C:F3",
        "8a-41-0c-f3",
        "8A 41 0C F3",
        "8a410cf3",
        "0x8A410CF3",
        "8A41 0CF3",
    ],
    9100234567: ["9100234567", "9,100,234,567", "17357:167751"],
    0x12345678: ["0x12345678"],
    0xFC123456: ["FC:12:34:56", "FC 12 34 56", "fc123456"],
    123456789012: ["1234 5678 9012", "123-456-789-012"],
}


@pytest.mark.parametrize("number", SPELLINGS)
def test_each_printed_form(number):
    assert {text: read_card(text).number for text in SPELLINGS[number]} == dict.fromkeys(
        SPELLINGS[number], str(number)
    )


@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        ("12:34:56:78", {"decimal": "12345678", "hexadecimal": "305419896"}),
        ("12,345", {"decimal": "12345", "26-bit": "786777"}),
        ("123 456", {"decimal": "123456", "26-bit": "8061384"}),
        ("300:1234", {"34-bit": "19662034", "37-bit": "157287634"}),
        ("AB-1234", {"hexadecimal": "11211316", "text": "AB1234"}),
    ],
)
def test_two_meanings_are_asked_about(text, meanings):
    with pytest.raises(AmbiguousCard) as raised:
        read_card(text)
    assert {card.format: card.number for card in raised.value.meanings} == meanings
    assert {format: read_card(text, format).number for format in meanings} == meanings


@pytest.mark.parametrize(
    "text",
    [
        *("", "0", "12", "lost", "n/a", "dead", "-12345", "1.23E+09", "2773383.0", "12:", "0x"),
        *("8A:41:0C:G3", "8A:410:C", "0xZZ12", "FC 12 CN", "70000:1", "1:600000", "1:2:3", "²²²"),
        *("0002773383 042,20872", "1234567 7654321", "1234567;7654321", "9" * 65, "9" * 9999),
    ],
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(FacevoteError) as raised:
        read_card(text)
    assert not isinstance(raised.value, AmbiguousCard)


def test_a_format_chooses_but_never_runs_a_facility_into_its_number():
    assert read_card("12345678", "hexadecimal").number == "305419896"
    assert read_card("12:3456", "37-bit").number == "6294912"
    with pytest.raises(FacevoteError):
        read_card("12:3456", "decimal")
    assert read_cards(["12:3456"], ["decimal"])["12:3456"].number == "789888"


@pytest.mark.parametrize(
    ("texts", "format", "number"),
    [
        (["12345678", "8A410CF3"], "hexadecimal", "305419896"),
        (["42:1234", "42:400000"], "37-bit", "22021330"),
        (["12,345", "12,3456"], "26-bit", "786777"),
    ],
)
def test_one_card_of_a_list_puts_another_in_doubt(texts, format, number):
    assert [type(read_cards(texts)[text]) for text in texts] == [AmbiguousCard, Card]
    assert read_cards(texts, [format])[texts[0]].number == number


def test_an_answer_for_a_list_leaves_its_plain_numbers_decimal():
    read = read_cards(["12:34:56:78", "2773383"], ["hexadecimal"])
    assert [card.number for card in read.values()] == ["305419896", "2773383"]
    assert read_cards(["42:1234"], ["37-bit"])["42:1234"].number == "22021330"


def test_a_list_may_mix_forms_that_have_one_meaning():
    texts = ["042:20871", "8A:41:0C:F3", "0002773384", "0x7B3CA15D", "9100234567", "8a410cf4"]
    assert read_cards(texts) == {text: read_card(text) for text in texts}


def test_any_text_gives_a_card_or_a_clear_error():
    chance = random.Random(1)
    for _ in range(5000):
        text = "".join(chance.choices("00123456789AFCNx :,-.٣ß", k=chance.randrange(14)))
        try:
            card = read_card(text)
        except FacevoteError:
            continue
        assert read_card(card.typed, card.format) == card
        assert card.format == "text" or str(int(card.number)) == card.number
