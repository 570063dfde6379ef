"""Making a list's file, and reading it as an import does when nobody corrects a guess."""

import io

import openpyxl

from facevote_console.importers.lists.columns import guess
from facevote_console.importers.lists.entries import read_entries
from facevote_console.importers.lists.sheet import read_sheet


def sheet_of(folder, content):
    (path := folder / "list").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_sheet(path)


def reading_of(folder, content, **options):
    sheet = sheet_of(folder, content)
    return read_entries(sheet, [column.meaning for column in guess(sheet)], **options)


def entries_of(folder, content, **options):
    reading = reading_of(folder, content, **options)
    assert (reading.mistakes, reading.date_question) == ([], None)
    return reading.entries


def places_of_mistakes(folder, content, **options):
    return [(x.line, x.column) for x in reading_of(folder, content, **options).mistakes]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()
