"""Reading a list however it was saved."""

import csv
import io
import random
import zipfile
from contextlib import suppress
from datetime import date, datetime, timedelta

import pytest

from facevote_console.errors import Refused, TooLarge
from facevote_console.importers.lists.entries import Entry
from tests.console.importers.list_files import (
    entries_of,
    places_of_mistakes,
    reading_of,
    saved,
    sheet_of,
    workbook,
)

FIRST = ["José", "Zoë", "Søren", "Ann", "Þórður", "François", "Na", "Sum", "Page", "Šárka"]
LAST = ["Müller", "O'Neil", "Muñoz", "Lee", "Null", "van 't Hof", "Total", "Gonçalves, Jr."]
DATE_FORMS = ["%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]


def some_people(rng):
    """Return a table of typed cells, and the entries that it means."""
    rows, entries = [], []
    for number in range(rng.randint(1, 6)):
        first, last = rng.choice(FIRST), rng.choice(LAST)
        # The first date shows the order of day and month.
        end = date(2027, rng.randint(1, 12), rng.randint(1 if number else 13, 28))
        end = None if number and rng.random() < 0.3 else end
        groups = tuple(rng.sample(["Members", "Lab", "Café"], rng.randint(0, 2)))
        is_active = rng.random() < 0.7
        rows.append([f"00{number}", first, last, "Köln; Süd", ", ".join(groups), end, is_active])
        entries.append(
            Entry(0, f"{first} {last}", f"00{number}", None, groups or None)._replace(
                ends=end and str(end), barred=not is_active
            )
        )
    header = ["Employee ID", "First name", "Last name", "Town", "Groups", "Valid until", "Active"]
    return [header, *rows], entries


def laid_out(rng, table):
    order = rng.sample(range(7), 7)
    header, *rows = ([row[at] for at in order] for row in table)
    case, gap = rng.choice([str, str.upper, str.lower]), rng.choice([" ", "_", "-", "\xa0", "\n"])
    header = [case(heading.replace(" ", gap)) for heading in header]
    rows.insert(rng.randint(0, len(rows)), rng.choice([[], [""] * 7, [" "], header]))
    above = [[], [["Staff"], []], [["Employee"]], [["Name:", "Staff list"], ["Status", "All"]]]
    below = [
        [],
        [["Total", 6]],
        [[6, "Total"]],
        [[], ["Exported on 4 Jan 2027, by HR"]],
        [["6 rows"], []],
    ]
    left, right = [""] * rng.randint(0, 1), [""] * rng.randint(0, 2)
    lines = [*rng.choice(above), header, *rows, *rng.choice(below)]
    return [left + line + right for line in lines]


def as_csv(rng, lines):
    form, space = rng.choice(DATE_FORMS), rng.choice(["", " ", "\xa0"])
    words = rng.choice([("no", "yes"), ("FALSE", "TRUE"), ("0", "1"), ("Left", "Active")])
    as_text = rng.choice(["{}", "'{}", '="{}"'])

    def written(cell):
        if isinstance(cell, bool):
            return words[cell]
        if isinstance(cell, date):
            return cell.strftime(form)
        return as_text.format(cell) if str(cell).startswith("00") else f"{cell or ''}{space}"

    delimiter, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n", "\r"])
    text = io.StringIO(newline="")
    text.write(rng.choice(["", f"sep={delimiter}{end}"]))
    quoting = csv.QUOTE_ALL if end == "\r" else rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting)
    writer.writerows([written(cell) for cell in line] for line in lines)
    whole = text.getvalue().removesuffix(rng.choice(["", end]))
    return whole.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize(
    ("save", "times"), [(as_csv, 150), (lambda _, lines: saved(workbook(Staff=lines)), 5)]
)
def test_any_way_of_saving_a_list_gives_the_same_entries(tmp_path, save, times):
    for seed in range(times):
        table, meant = some_people(rng := random.Random(seed))
        found = entries_of(tmp_path, save(rng, laid_out(rng, table)))
        assert [entry._replace(line=0) for entry in found] == meant, seed


def test_a_damaged_file_gives_entries_or_a_refusal(tmp_path):
    for seed in range(150):
        rng = random.Random(seed)
        data = bytearray(as_csv(rng, laid_out(rng, some_people(rng)[0])))
        for _ in range(rng.randint(1, 8)):
            data[rng.randrange(len(data))] = rng.choice(b'",;\n\r09/:=#\x81\xff')
        with suppress(Refused):
            reading = reading_of(tmp_path, bytes(data[: rng.randint(0, 2 * len(data))]))
            assert reading.entries or reading.mistakes


@pytest.mark.parametrize("name", ["José", "Müller", "Łukasz", "Åsa Öst", "李", "Иван", "Ñ", "Mª É"])
def test_one_short_name_is_not_misread(tmp_path, name):
    for encoding in "utf-8", "utf-8-sig", "utf-16", "cp1252":
        with suppress(UnicodeEncodeError):
            assert entries_of(tmp_path, f"name\n{name}\n".encode(encoding))[0].name == name


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Łukasz", "cp1250"), ("Łukasz", "cp1252"), ("Иван", "cp1251"), ("José", "mac_roman")],
)
def test_a_name_whose_letters_were_lost_is_a_mistake(tmp_path, name, encoding):
    data = f"name\n{name}\n".encode(encoding, "replace")
    assert places_of_mistakes(tmp_path, data) == [(2, "name")]


def test_lines_are_numbered_as_the_user_sees_them(tmp_path):
    sheet = sheet_of(tmp_path, 'Staff\n\nname,notes\nAda,"two\nlines"\n\nBen\nTotal: 2\n')
    assert [(row.line, row.cells[0]) for row in sheet.rows] == [(4, "Ada"), (7, "Ben")]
    assert len(sheet.notes) == 1 and "Line 8" in sheet.notes[0]


def test_people_are_not_taken_for_headers_or_totals(tmp_path):
    names = ["Total Cleaning Ltd", "Page Turner", "Sum", "Count Basie", "Lovelace, Ada"]
    text = "name;a;b\nAda;Active;Member\n\n" + "\n\n".join(names) + "\n"
    assert [entry.name for entry in entries_of(tmp_path, text)] == ["Ada", *names]


def test_a_stray_comma_does_not_hide_a_limit(tmp_path):
    text = "name,town,ends,notes\nLee, Ada,,2020-01-01,\nBen,York,,,\nCy,,,\nDi,,,\n"
    assert places_of_mistakes(tmp_path, text) == [(2, None)]


def test_unknown_headings_are_left_for_the_owner_to_explain(tmp_path):
    assert sheet_of(tmp_path, "Luettelo\nKuka;Paikka\nAino;Oulu\n").headings == ["Kuka", "Paikka"]
    assert sheet_of(tmp_path, "Who,Type\nAda,Student\n").headings == ["Who", "Type"]
    assert sheet_of(tmp_path, "Name,,\nAda,Member,Active\n").headings == ["Name", "", ""]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "name,ends\n",
        "Ada\nBen\n",
        "Ada,2027-01-31\nBen,2027-01-31\n",
        'name\n"Ada\nBen\n',
        'name,enabled\n"Ada,yes\nBen,no\n',
        "name,enabled\nAda,yes\nBen,yes\nCy",
        "name,enabled\nAda,yes\n\0\0\0\0",
        "name\n" + "a" * 70_000,
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        saved(workbook(Staff=[["name"], ["Ada"]]))[:-200],
        saved(workbook(Now=[["name", "ends"], ["Ada"]], Left=[["name"], ["Ben"]])),
    ],
    ids=range(12),
)
def test_a_file_without_one_whole_list_is_refused(tmp_path, content):
    with pytest.raises(Refused) as refusal:
        sheet_of(tmp_path, content)
    assert refusal.value.field == "file"


def zip_bomb():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        for number in range(11):
            bomb.writestr(f"xl/worksheets/sheet{number}.xml", bytes(10 * 2**20))
    return file.getvalue()


def sparse(corner):
    book = workbook(Staff=[["name"], ["Ada"]])
    book["Staff"][corner] = 1
    return saved(book)


@pytest.mark.parametrize(
    "make",
    [
        zip_bomb,
        lambda: sparse("XFD1048576"),
        lambda: sparse("CA1000000"),
        lambda: "name\n" + "Ada\n" * 20_001,
        lambda: "name" + ",a" * 500 + "\nAda\n",
        lambda: "name" + "," * 60_000 + "\nAda" * 100,
        lambda: "\n" * 2**21,
        lambda: b"a" * 21 * 2**20,
    ],
)
def test_a_file_past_a_limit_is_refused(tmp_path, make):
    with pytest.raises(TooLarge):
        sheet_of(tmp_path, make())


def test_a_workbooks_cells_keep_their_meanings(tmp_path):
    rows = [
        ["ID", "Name", "Starts", "Ends", "Revoked", "Card"],
        [7.0, "Ada", datetime(2027, 4, 3, 8, 30), datetime(2027, 5, 4), True, 9100000000],
        [8, "Ben", None, None, False],
    ]
    book = workbook(Empty=[], Notes=[["Name", "As in the passport"], ["x"]], Staff=rows, Old=rows)
    book["Old"].sheet_state = "hidden"
    book["Staff"].row_dimensions[3].hidden = True
    book["Staff"].merge_cells("D2:D3")
    assert entries_of(tmp_path, saved(book)) == [
        Entry(
            2, "Ada", "7", None, None, "2027-04-03 08:30", "2027-05-04", True, None, ("9100000000",)
        ),
        Entry(3, "Ben", "8", ends="2027-05-04", barred=False),
    ]
    assert len(sheet_of(tmp_path, saved(book)).notes) == 2


def test_a_cell_without_a_true_value_is_a_mistake_and_no_blank(tmp_path):
    rows = [
        ["Name", "Ends", "Card", "Town"],
        ["Ada", "=TODAY()-1", 12345678901234567, "#REF!"],
        ["Ben", "#N/A", timedelta(hours=12, minutes=3456), "=A1"],
    ]
    found = places_of_mistakes(tmp_path, saved(workbook(Staff=rows)))
    assert found == [(2, "Ends"), (2, "Card"), (3, "Ends"), (3, "Card")]
