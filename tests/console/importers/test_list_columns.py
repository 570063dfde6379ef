"""Guessing what a list's columns mean."""

import pytest

from facevote_console.importers.lists.columns import Meaning, guess
from facevote_console.importers.lists.sheet import Row, Sheet


def columns(cells_by_heading, remembered=None):
    rows = [Row(2, list(cells)) for cells in zip(*cells_by_heading.values())]
    return guess(Sheet(list(cells_by_heading), rows, []), remembered)


def meanings(cells_by_heading, remembered=None):
    return [column.meaning for column in columns(cells_by_heading, remembered)]


@pytest.mark.parametrize(
    ("meaning", "cell", "headings"),
    [
        ("name", "Ada", "name, Full name, FULL_NAME, fullName, Name*, Employee Name, Member"),
        ("first_name", "Ada", "First name, Forename(s), Prénom, Member first name"),
        ("last_name", "Lee", "Surname, last-name, Nachname, Student surname, Staff surname"),
        ("external_id", "1", "Employee ID, EmployeeID, Member #, Staff No., external_id, ID"),
        ("email", "a@b.org", "E-mail, Email Address, Work e-mail"),
        ("groups", "Lab", "group, groups, Group 2, Access groups"),
        ("starts", "", "start, starts, start date, from, Valid from, Contract start"),
        ("ends", "", "end, ends, end date, expires, expiry, until, leaving date, valid until"),
        ("ends", "31.12.2027", "To, Left, End date (dd.mm.yyyy), Membership expiry, Gültig bis"),
        ("allowed", "no", "enabled, Active?, is_active, Active (Y/N), Employment Status, Access"),
        ("barred", "no", "revoked, Disabled, blocked, suspended, inactive, Not active, Left"),
        ("consent", "yes", "consent"),
        ("card", "0002912345", "card number, Badge, Card 2, Fob no."),
        ("facility", "12", "Facility code, Site code, Facility"),
    ],
)
def test_a_known_heading(meaning, cell, headings):
    for heading in headings.split(", "):
        assert meanings({heading: [cell]}) == [meaning], heading


@pytest.mark.parametrize(
    ("cell", "headings"),
    [
        ("", "gruops, revokd, enabeld, expirey, Hours, Doors, Card expiry, Office access"),
        ("", "Sperrvermerk, Fin de contrat, Caducidad, Toegang, Renewal date, Employee group"),
        ("no", "Member, Badge, Cleared, Photo ID valid, Неактивен, "),
        ("Lapsed", "Type, Notes, Standing, Access level"),
        ("31/12/2027", "Date, Review, Induction"),
        ("4 Nov 2027", "Review"),
        ("Mon-Fri", "When"),
        ("Lab", "Access"),
    ],
)
def test_a_column_that_could_be_a_limit_is_not_guessed(cell, headings):
    for heading in headings.split(", "):
        [column] = columns({heading: [cell]})
        assert (column.meaning, column.could_be_limit) == (None, True), heading


@pytest.mark.parametrize(
    ("cell", "headings"),
    [
        ("York", "Town, State, Gender, Job title, Department, Facility, Username, Locker, Team"),
        ("York", "Manager name, Manager ID, Emergency contact email, Favourite colour, Room"),
        ("01.23.45.67.89", "Phone"),
        ("03/04/1980", "Date of birth, DOB, Last login, Created"),
        ("yes", "Newsletter, Marketing consent, Marital status"),
        ("1", "#, No."),
    ],
)
def test_a_harmless_column(cell, headings):
    for heading in headings.split(", "):
        [column] = columns({heading: [cell]})
        assert (column.meaning, column.could_be_limit) == (None, False), heading


def test_the_likelier_of_two_columns_says_who_someone_is():
    assert meanings({"ID": ["1"], "Employee ID": ["E7"]}) == [None, "external_id"]
    assert meanings({"Employee ID": ["E7"], "ID": ["1"]}) == ["external_id", None]


def test_name_beside_half_a_name():
    assert meanings({"Name": ["Ada"], "Surname": ["Lee"]}) == ["first_name", "last_name"]
    assert meanings({"Name": ["Lee"], "Vorname": ["Ada"]}) == ["last_name", "first_name"]
    assert meanings({"Name": ["Ada Lee"], "Surname": ["Lee"]}) == ["name", "last_name"]
    assert meanings({"Name": ["Ada"], "Surname": ["Lee"]}, {"name": "name"})[0] == "first_name"


def test_what_the_owner_chose_comes_before_a_guess():
    first = columns({"Wer": ["Ada"], "Status": ["Dr"], "": ["no"]})
    remembered = dict(zip((column.key for column in first), ["name", "ignore", "ignore"]))
    later = {"STATUS": ["Dr"], "wer ": ["Ada"], "Name": ["Lab"], "": ["no"]}
    assert meanings(later, remembered) == [Meaning.IGNORE, Meaning.NAME, None, None]


def test_the_usual_headings_for_ids():
    ids = "Pers.-No., Pers.-Nr., PersNr, Personnel no., Staff #, Payroll number, Member no., "
    ids += "Matricule, N° matricule, Nº de empleado, Mitarbeiter-Nr., Employee ref, Emp #"
    for heading in ids.split(", "):
        assert meanings({heading: ["1"]}) == ["external_id"], heading
    for heading in ("No.", "Phone no.", "Personal number", "Room #"):
        assert meanings({heading: ["17"]}) == [None], heading
    assert meanings({"ID": ["1"], "Pers.-No.": ["7"]}) == [None, "external_id"]
