"""Importing a CSV of people."""

import pytest

from facevote_console.importers import lists
from facevote_console.people import people
from facevote_console.site.core import TERMINAL
from facevote_models.errors import FacevoteError


@pytest.mark.parametrize(
    "text",
    [
        "name,ends\nZoë,2030-01-31\nBen,\n",
        "\ufeffStaff\r\n\r\n NAME ;Email;Expires\r\nZoë;z@x.org;2030-01-31\r\n;;\r\nBen;;\r\n",
        'Name\tUntil\tGroups\n"Zoë"\t2030-01-31\tmembers\nBen\t\tMEMBERS',
    ],
)
def test_a_list_as_spreadsheets_save_it(site, tmp_path, text):
    (path := tmp_path / "people.csv").write_bytes(text.encode())
    assert lists.import_list(site, TERMINAL, path).added == 2
    assert lists.import_list(site, TERMINAL, path).known == ["Zoë", "Ben"]
    found = [(x.name, x.ends, x.groups, x.consent) for x in people.search(site)[0]]
    assert found == [("Ben", None, [1], None), ("Zoë", "2030-01-31", [1], None)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,ends\nAda,\nBen,01/02/2030\n", "Line 3"),
        ("name,gruops\nAda,Members\n", "gruops"),
        ("name,valid to\nAda,2020-01-01\n", "valid to"),
        ("name,groups\nAda,Membres\n", "members"),
        ("name\nAda\nada\n", "taken"),
        ("name\nLovelace, Ada\n", "quotes"),
        ("name,revoked\nAda,ja\n", "yes or no"),
        ("Ada\nBen\n", "no header"),
    ],
)
def test_a_list_with_a_slip_adds_nobody(site, tmp_path, text, words):
    (path := tmp_path / "people.csv").write_text(text)
    with pytest.raises(FacevoteError, match=words):
        lists.import_list(site, TERMINAL, path)
    assert people.search(site)[1] == 0


def test_a_name_that_only_looks_new_is_known(local):
    local.add("Ada Lee")
    sheet = "people.csv", "name\nAda\u200e Lee\nBen\n".encode()
    assert local.owner().form("/import", "/import/table").send({"file": sheet}).status_code == 303
    assert [each["name"] for each in local.get("people")] == ["Ada Lee", "Ben"]
