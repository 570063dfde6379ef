"""Two names that look alike are one name, and a search needs no accents."""

import sys
import unicodedata

import pytest

from consoles import words_on
from facevote_access.redaction import name_hash
from facevote_console.people import people
from facevote_models.names import name_key, visible_key, without_invisible

PERSIAN = (
    "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"  # with the non-joiner that its spelling needs
)
SINHALA = "ශ්\u200dරී"
EMOJI = "Ada 👩\u200d🔬"
INVISIBLE = "\u200e\u200d\u00ad\u2060\u200b\u200c\u034f\ufe0f\u061c\u115f\U000e0041\U000e0100"


def refusal(console, path, name, **more):
    return console.api.post(path, json={"name": name, **more}).status_code


def test_a_name_is_taken_whatever_is_hidden_in_it(local):
    local.add("Ada Lee")
    for hidden in INVISIBLE:
        for name in (f"Ada{hidden} Lee", f"{hidden}Ada Lee", f"A{hidden}da {hidden}Lee{hidden}"):
            assert refusal(local, "people", name, consent=True) == 409, ascii(name)
        assert refusal(local, "groups", f"Mem{hidden}bers", doors=[], hours=[]) == 409
        assert refusal(local, "people", hidden, consent=True) == 400
    for blank in "\u3164\u2800\u00a0":
        assert refusal(local, "people", f"Ada{blank}Lee", consent=True) == 409
        assert refusal(local, "people", blank, consent=True) == 400
    rename = local.api.patch(f"people/{local.add('Ben')}", json={"name": "Ada\u2060 Lee"})
    assert rename.status_code == 409


def test_no_format_character_tells_two_names_apart_unless_it_shows():
    letters = (chr(code) for code in range(sys.maxunicode))
    formats = [letter for letter in letters if unicodedata.category(letter) == "Cf"]
    left = [letter for letter in formats if visible_key(f"Ada{letter}") != "ada"]
    signs = ("ARABIC", "SYRIAC", "KAITHI")  # marks that are drawn round numbers
    assert len(formats) > 150 and all(unicodedata.name(x).startswith(signs) for x in left)


@pytest.mark.parametrize("name", [PERSIAN, SINHALA, EMOJI])
def test_a_script_keeps_the_joiners_that_it_needs(local, name):
    id, bare = local.add(name), name.replace("\u200c", "").replace("\u200d", "")
    assert local.get(f"people/{id}")["name"] == without_invisible(name) == name
    assert people.named(local.site, bare)["id"] == id
    assert refusal(local, "people", bare, consent=True) == 409


def test_stored_keys_and_hashes_still_count_what_is_hidden():
    assert name_key("Ada\u200e Lée") == "ada\u200e lée"
    assert name_hash("Ada\u200e Lee") != name_hash("Ada Lee")


def test_twins_from_an_older_site_can_be_found_revoked_and_told_apart(local):
    ada, twin = local.add("Ada Lee"), local.add("Twin")
    hidden = "UPDATE people SET name = ?, key = ?, search_key = 'ada lee' WHERE id = ?"
    local.sql(hidden, "Ada\u200e Lee", "ada\u200e lee", twin)
    assert {each["id"] for each in local.get("people", q="ada lee")} == {ada, twin}
    assert people.named(local.site, "Ada Lee")["id"] == ada
    assert local.change(twin, revoked=True)["name"] == "Ada\u200e Lee"
    local.owner().form(f"/people/{ada}").save(ends="2031-01-01")
    assert local.change(twin, name="Ada Lee (2)")["name"] == "Ada Lee (2)"


def test_a_search_ignores_accents(local):
    zoe, plain, soren = local.add("Zoë Núñez"), local.add("Zoe Nunez"), local.add("Søren Łęcki")

    def found(text):
        return {each["id"] for each in local.get("people", q=text)}

    assert found("zoe nun") == found("ZOË") == {zoe, plain}
    assert found("soren lecki") == {soren}
    assert people.named(local.site, "Zoë Núñez")["id"] == zoe
    local.change(soren, name="Åsa")
    assert (found("soren"), found("asa")) == (set(), {soren})
    assert "Zoë Núñez" in words_on(local.owner().page("/people?q=nunez"))
