"""The words in a list's status columns that are not known, and what someone said of each."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from facevote_console.importers.lists import answers, cells
from facevote_console.importers.lists.columns import Column
from facevote_console.importers.lists.meanings import Meaning
from facevote_console.importers.lists.reading import Mistake
from facevote_console.importers.lists.sheet import Sheet

LONGEST = 60  # A longer cell is no word, and stays a mistake.
# For each kind of column, the known words that keep out and that let in.
KNOWN = {Meaning.ALLOWED: ("inactive", "active"), Meaning.BARRED: ("yes", "no")}
STORED = {"in": True, "out": False}


class StatusWord(NamedTuple):
    line: int  # the first that has it
    column: str  # its heading
    text: str
    lets_in: bool | None  # None until someone says


def word_key(text: str) -> str:
    return cells.one_line(text).casefold()


class StatusWords:
    """`said` has answers by `word_key`, and `remembered` has what `to_remember` once had."""

    def __init__(
        self,
        sheet: Sheet,
        columns: Sequence[Column],
        said: Mapping[str, bool],
        remembered: Mapping[str, str],
    ) -> None:
        self.unknown: list[StatusWord] = []
        self.mistakes: list[Mistake] = []
        self.to_remember: dict[str, str] = {}
        self._sheet, self._said, self._remembered = sheet, said, remembered
        self._in_known_words: dict[int, dict[str, str]] = {}  # by column and `word_key`
        for at, column in enumerate(columns):
            if column.meaning in KNOWN:
                known = KNOWN[column.meaning]
                if words := {key: known[lets_in] for key, lets_in in self._read(at, column)}:
                    self._in_known_words[at] = words

    def translated(self) -> Sheet:
        """Return the sheet with a known word in place of each unknown one."""
        if not self._in_known_words:
            return self._sheet
        rows = [row._replace(cells=list(row.cells)) for row in self._sheet.rows]
        for at, words in self._in_known_words.items():
            for row in rows:
                row.cells[at] = words.get(word_key(row.cells[at]), row.cells[at])
        return self._sheet._replace(rows=rows)

    def _read(self, at: int, column: Column) -> Iterator[tuple[str, bool]]:
        """Yield each unknown word's key, and whether it lets in. An open one does not."""
        for key, (line, text) in _words(self._sheet, at).items():
            known, lets_in = _known_answer(column, text), self._said.get(key)
            if known is not None:
                if lets_in not in (None, known):
                    sentence = f"“{text}” always {effect(known)}. Write another word in the list."
                    self.mistakes.append(Mistake(line, column.heading, sentence))
                continue
            # The same word may mean the opposite under another heading.
            place = f"under {column.key} {key}"
            if lets_in is None:
                lets_in = STORED.get(self._remembered.get(place, ""))
            if lets_in is not None and column.key:
                self.to_remember[place] = "in" if lets_in else "out"
            self.unknown.append(StatusWord(line, column.heading, text, lets_in))
            yield key, bool(lets_in)


def effect(lets_in: bool) -> str:
    return "lets people in" if lets_in else "keeps people out"


def _words(sheet: Sheet, at: int) -> dict[str, tuple[int, str]]:
    """Return the first line and the text of each of a column's words, by `word_key`."""
    lines = {row.cells[at]: row.line for row in reversed(sheet.rows) if not row.problem}
    words: dict[str, tuple[int, str]] = {}
    for cell in sorted(lines, key=lines.__getitem__):
        is_failed_formula = cell.startswith("=") or cells.SPREADSHEET_ERROR.fullmatch(cell)
        if not (answers.is_blank(cell) or is_failed_formula or len(cell) > LONGEST):
            words.setdefault(word_key(cell), (lines[cell], cells.one_line(cell)))
    return words


def _known_answer(column: Column, text: str) -> bool | None:
    if column.meaning == Meaning.ALLOWED:
        return answers.is_allowed(text)
    is_barred = answers.is_barred(text)
    return None if is_barred is None else not is_barred
