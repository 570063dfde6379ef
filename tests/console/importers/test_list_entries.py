"""Reading a list's cells: dates, statuses, groups and cards."""

import pytest

from facevote_console.importers.lists.dates import DateOrder
from facevote_console.importers.lists.entries import DateQuestion
from tests.console.importers.list_files import entries_of, places_of_mistakes, reading_of


def column(heading, cells):
    """Return a list with a person for each of the cells, which are parted by bars."""
    return f"name\t{heading}\n" + "".join(f"Ada\t{cell}\n" for cell in cells.split("|"))


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        ("31.12.2027|31/12/2027|12/31/2027|31-12-2027|31. 12. 2027|12/31/27", "2027-12-31"),
        ("2027/02/03|2027-2-3|20270203|2027.02.03.|46421", "2027-02-03"),
        ("4 Nov 2027|04-NOV-27|Nov. 4th, 2027|Thursday, 4 November 2027|04nov2027", "2027-11-04"),
        ("1. März 2027|1er mars 2027|1 de marzo de 2027|1st of March 2027", "2027-03-01"),
        ("05/05/2027|5.5.27", "2027-05-05"),
        ("31/12/2027 18:00|12/31/2027 6:00:00 PM|31 Dec 2027 at 6pm|46752.75", "2027-12-31 18:00"),
        ("2027-12-31T00:00:00.000|12/31/2027 12:00 AM", "2027-12-31 00:00"),
        ("2027-12-31T18:00Z|2027-12-31 18:00:00 UTC", "2027-12-31 18:00+00:00"),
        ("2027-12-31T23:59:59-05:00", "2027-12-31 23:59:59-05:00"),
    ],
)
def test_a_date_with_one_meaning(tmp_path, cells, meant):
    for cell in cells.split("|"):
        assert entries_of(tmp_path, column("ends", cell))[0].ends == meant, cell


def test_each_cell_that_is_no_date_is_a_mistake(tmp_path):
    cells = "31/02/2027|13/13/2027|27-12-31|Nov 2027|2027|0|31/12|soon|4 jui 2027|1900-01-01|no"
    cells += "|2027-12-31 25:00|2027-12-31 13 pm|2027-12-31 18:00 PST|31/12/202"
    assert len(places_of_mistakes(tmp_path, column("ends", cells))) == len(cells.split("|"))


def test_no_end_is_more_than_a_blank(tmp_path):
    found = entries_of(tmp_path, column("ends", "Never|9999-12-31|12/31/9999||n/a|-|0000-00-00"))
    assert [(x.ends, x.never_ends) for x in found] == [(None, True)] * 3 + [(None, False)] * 4
    assert places_of_mistakes(tmp_path, column("starts", "never")) == [(2, "starts")]


@pytest.mark.parametrize("others", ["", "|31.12.2027", "|31/12/2027|12/31/2027", "|2027/12/31"])
def test_a_date_with_two_meanings_is_a_question(tmp_path, others):
    text = column("ends", f"03/04/2027{others}")
    asked = DateQuestion(2, "03/04/2027", "3 April 2027", "4 March 2027")
    assert reading_of(tmp_path, text).date_question == asked
    assert entries_of(tmp_path, text, date_order=DateOrder.DAY_FIRST)[0].ends == "2027-04-03"
    assert entries_of(tmp_path, text, date_order=DateOrder.MONTH_FIRST)[0].ends == "2027-03-04"


def test_other_dates_settle_the_order(tmp_path):
    text = "name,starts,ends\nAda,03/04/2027,12/31/2027\n"
    assert entries_of(tmp_path, text)[0].starts == "2027-03-04"
    assert places_of_mistakes(tmp_path, text, date_order=DateOrder.DAY_FIRST) == [(2, "ends")]


@pytest.mark.parametrize(
    ("heading", "cells", "barred"),
    [
        ("enabled", "yes|no|TRUE|0||Ja", [False, True, False, True, None, False]),
        ("Status", "Active|Left|Suspended|Lapsed|inactive|Not active", [False] + [True] * 5),
        ("Active", "x||-", [False, True, True]),
        ("Not active", "yes|no|x|", [True, False, True, None]),
        ("Suspended", "Suspended|not suspended", [True, False]),
        ("enabled\trevoked", "yes\tyes|no\tno|yes\tno|yes\t|\tno", [True, True, False, None, None]),
    ],
)
def test_who_is_barred(tmp_path, heading, cells, barred):
    assert [entry.barred for entry in entries_of(tmp_path, column(heading, cells))] == barred


def test_a_blank_status_lets_nobody_new_in(tmp_path):
    found = entries_of(tmp_path, column("enabled", "yes|"))
    assert [entry.barred_if_new for entry in found] == [False, True]


def test_of_two_starts_or_ends_the_stricter_counts(tmp_path):
    text = "name,starts,hired,ends,left on\nAda,2027-01-01,2027-02-01,never,2027-03-01\n"
    [entry] = entries_of(tmp_path, text)
    assert (entry.starts, entry.ends, entry.never_ends) == ("2027-02-01", "2027-03-01", False)


def test_groups(tmp_path):
    text = column("Group 1\tGroup 2", "A, B\tC; A|lab, east; B||n/a|none")
    found = [entry.groups for entry in entries_of(tmp_path, text, group_names=["Lab, East"])]
    assert found == [("A", "B", "C"), ("lab, east", "B"), None, None, ()]


@pytest.mark.parametrize(
    ("heading", "cell", "cards"),
    [
        ("Card", "0002912345", ("0002912345",)),
        ("Card", "044,28761", ("044,28761",)),
        ("Card", "2912345.0; 12:3456, 0x1E5A99", ("2912345", "12:3456", "0x1E5A99")),
        ("Facility code\tCard 1\tCard 2", "12\t3456\t012:77", ("12:3456", "12:77")),
        ("FC 1\tCard 1\tFC 2\tCard 2", "12\t3456\t13\t77", ("12:3456", "13:77")),
        ("Facility code\tCard", "\t0002912345", ("0002912345",)),
        ("Facility code\tCard", "12\t", None),
    ],
)
def test_cards(tmp_path, heading, cell, cards):
    assert entries_of(tmp_path, column(heading, cell))[0].cards == cards


def test_every_mistake_is_named_at_once(tmp_path):
    text = """name,id,status,blocked,consent,facility code,card
        Ada,1.23457E+11,Alumni,active,maybe,12,9.1E+09
        ,,T,,,,3456
        Lovelace, Ada,2,yes,no,yes,12,3456
        Ben,3,x,no,,12,13:3456
        Cy,4,yes,no,,,
    """
    assert places_of_mistakes(tmp_path, text) == [
        *((2, heading) for heading in ("id", "status", "blocked", "consent", "card")),
        *((3, heading) for heading in (None, "status", "card")),
        (4, None),
        (5, "status"),
        (5, "card"),
    ]


def test_who_a_row_is_about(tmp_path):
    text = 'name,id,email\n"Lee,  Ada",N/A,Ada <a@b.org>\n,7,-\n'
    found = [(x.name, x.external_id, x.email) for x in entries_of(tmp_path, text)]
    assert found == [("Lee, Ada", None, "a@b.org"), (None, "7", None)]


@pytest.mark.parametrize("text", ["name,Name\nAda,Ben\n", "Wer,Wo\nAda,York\n"])
def test_it_must_be_clear_which_column_names_people(tmp_path, text):
    assert places_of_mistakes(tmp_path, text) == [(None, None)]


def test_the_date_in_the_odd_order_is_the_mistake(tmp_path):
    text = column("ends", "03/04/2027|30/06/2027|12/31/2027|31/01/2027")
    assert places_of_mistakes(tmp_path, text) == [(4, "ends")]
    assert reading_of(tmp_path, text).date_question is None
    text = column("ends", "03/04/2027|05/06/2027|12/31/2027")
    assert places_of_mistakes(tmp_path, text, date_order=DateOrder.DAY_FIRST) == [(4, "ends")]


def test_leave_of_any_kind_is_read_alike(tmp_path):
    cells = "On leave|Maternity leave|on parental leave|Sabbatical|Long-term sick"
    assert all(entry.barred for entry in entries_of(tmp_path, column("Status", cells)))


def test_an_unknown_status_is_named_once_with_its_lines(tmp_path):
    cells = "Notice period|Active|notice period|Alumni|Notice period"
    notice, alumni = reading_of(tmp_path, column("Status", cells)).mistakes
    assert (notice.line, alumni.line) == (2, 5)
    assert "2, 4, 6" in notice.sentence


def test_a_word_is_known_wherever_it_stands_in_its_table(tmp_path):
    found = entries_of(tmp_path, column("Status", "Paid up|Leaver|Former member|Archived"))
    assert [entry.barred for entry in found] == [False, True, True, True]
