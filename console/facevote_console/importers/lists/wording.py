"""A preview in plain text, for the API's refusals and for the command."""

from collections.abc import Iterator

from facevote.summary import first_of, plural
from facevote_console.importers.lists.choices import Choices
from facevote_console.importers.lists.entries import Mistake
from facevote_console.importers.lists.outcome import Preview

MOST_NAMED = 20  # people in one line


def problems(preview: Preview) -> str:
    """Return every mistake and open question, in one text."""
    return " ".join(["Nothing was imported.", *problem_lines(preview)])


def problem_lines(preview: Preview) -> Iterator[str]:
    yield from map(_placed, preview.mistakes)
    if letters := preview.encoding_question:
        ways = "; or ".join(f"“{each.text}” ({each.encoding})" for each in letters.samples)
        yield (
            f"The file does not say which encoding its accents are in. Line {letters.line} may be "
            f"{ways}. Give the encoding, or save the list as “CSV UTF-8”."
        )
    for word in preview.open_words:
        sentence = f"“{word.text}” is not understood. Say whether it lets in or keeps out."
        yield _placed(Mistake(word.line, word.column, sentence))
    if date := preview.date_question:
        yield (
            f"Line {date.line}: “{date.text}” may be {date.day_first} or {date.month_first}. "
            "Give the date order: day_first or month_first."
        )
    if card := preview.card_question:
        ways = "; or ".join(f"{each.understood} ({each.format})" for each in card.meanings)
        yield f"Line {card.line}: “{card.text}” may be {ways}. Choose the cards' format."
    for doubt in preview.doubts:
        yield f"Line {doubt.line}: {doubt.sentence} Answer same or other for {doubt.person}."


def to_confirm(preview: Preview, choices: Choices) -> dict[str, str]:
    """Return a sentence for each confirmation that is lacking, by its field of `Choices`."""
    lacking = {}
    if preview.ends_many and not choices.ends_many:
        ending = plural(preview.ending, "person", "people")
        lacking["ends_many"] = f"The list ends the access of {ending}."
    if preview.fewer_limits and not choices.fewer_limits:
        lacking["fewer_limits"] = lost_limits(preview)
    return lacking


def lost_limits(preview: Preview) -> str:
    """Return a warning if the list lets people in without a limit that an earlier one had."""
    notes = [note for note in preview.notes if note.code == "limit-missing"]
    if not notes:
        return ""
    added = plural(len(notes), "person", "people")
    names = _in_a_line([note.name for note in notes])
    return f"This list lets in {added}: {names}. {notes[0].sentence} Check that they should get in."


def report(preview: Preview) -> Iterator[str]:
    """Yield the lines that say what a list does."""
    added = preview.added
    yield (
        f"{len(added):,} added, {len(preview.changed):,} changed, {len(preview.leavers):,} left, "
        f"{preview.unchanged:,} as they were."
    )
    if warning := lost_limits(preview):
        yield f"Warning: {warning}"
    yield from preview.remarks
    yield from _named("Added", [x.name for x in added if not (x.revoked or x.ends)])
    ending = [f"{x.name} until {x.ends}" for x in added if x.ends and not x.revoked]
    yield from _named("Added with an end", ending)
    yield from _named("Added as revoked, with no access", [x.name for x in added if x.revoked])
    for each in preview.changed:
        yield f"Changed: {each.name}: {'; '.join(each.words)}."
    yield from _named("Missing, and revoked", [person.name for person in preview.leavers])
    yield from _named("Missing, and left as they are", [person.name for person in preview.staying])
    for door in preview.doors:
        yield from _named(f"Gain at {door.name}", door.gains)
        yield from _named(f"Lose at {door.name}", door.losses)
    for person in preview.people:
        if person.cards:
            yield f"Line {person.line}: A card is read as {person.cards[0]}."
            break
    for note in preview.notes:
        if note.code != "limit-missing":
            yield f"Line {note.line}, {note.name}: {note.sentence}"


def _named(title: str, names: list[str]) -> Iterator[str]:
    if names:
        yield f"{title}: {_in_a_line(names)}."


def _in_a_line(names: list[str]) -> str:
    """Quote each name that has a comma, so that it does not read as two."""
    return first_of([f"“{name}”" if "," in name else name for name in names], MOST_NAMED)


def _placed(mistake: Mistake) -> str:
    places = []
    if mistake.line is not None:
        places.append(f"line {mistake.line}")
    if mistake.column:
        places.append(f"column “{mistake.column}”")
    place = ", ".join(places)
    return f"{place[0].upper()}{place[1:]}: {mistake.sentence}" if place else mistake.sentence
