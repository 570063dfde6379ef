"""Telling whether a column that is not understood could limit someone's access."""

import difflib
import re
from collections.abc import Collection

from facevote_console.importers.lists import answers
from facevote_console.importers.lists.headings import (
    ABOUT_ACCESS,
    MEANINGS,
    heading_key,
    heading_words,
    keys_of,
)
from facevote_console.importers.lists.meanings import Meaning

# A heading that has one of these words is harmless, unless it has a limiting word too.
HARMLESS_WORDS = keys_of(
    """town, city, county, country, street, address, postcode, postal, zip, phone, telephone, tel,
    mobile, cell, fax, extension, birth, birthday, birthdate, dob, born, age, gender, sex,
    pronouns, title, salutation, job, position, department, dept, division, company, employer,
    organisation, organization, office, manager, supervisor, nationality, language, nickname,
    initials, middle, username, salary, newsletter, marketing, emergency, shirt, notes, note,
    comments, comment, remarks, photo, picture, website, created, updated, modified, timestamp,
    exported, locker, ort, stadt, plz, straße, adresse, telefon, geburtsdatum, geburtstag,
    abteilung, bemerkung, ville, téléphone, naissance, ciudad, teléfono, nacimiento, città,
    nascita, woonplaats, geboortedatum, room, location"""
)
HARMLESS_HEADINGS = keys_of(
    """no, nr, row, marital status, last login, last seen, last visit, reports to, known as,
    post code, door number, first aider, first aid"""
)
HARMLESS_WITHOUT_STATUSES = keys_of("state, notes, note, comments, comment, remarks")
LIMITING = re.compile(
    # The first lines match within a word, and the last only whole words.
    r"expir|revok|valid|hours|activ|status|door|access|allow|permi[st]|enabl|disabl|block|suspen"
    r"|terminat|cancel|laps|leav|renew|restrict|denied|schedul|shift|group|authori[sz]|until"
    r"|gultig|sperr|ablauf|austritt|zutritt|zugang|aktiv|gekundigt|befrist|berechtig|grup"
    r"|acces|bloqu|echeance|sortie|statut|jusqu|caduc|vencim|vigen|scaden|blocca|sospe|attiv"
    r"|geldig|verloop|verval|toegang|blokk|giltig|gyldig|wazn|dostep"
    r"|\b(?:end|start|last day|finish|exit|eind|slut|arrear|overdue|freez|frozen|paus)"
    r"|\b(?:to|till|thru|from|left|ban|banned|barred|locked|paid|days|times|weekdays|weekends?"
    r"|zones?|bis|fin|fine|fim|hasta|baja|tot)\b"
)
LIMITING_KEYS = [key for key, each in MEANINGS.items() if each in (*ABOUT_ACCESS, Meaning.GROUPS)]
DATE_OR_HOURS = re.compile(
    r"\b\d{1,4}([-/.])\d{1,2}\1\d{2,4}(?!\d)|\b\d{1,2}:\d\d\b|\b\d{1,2} ?[ap]m\b"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ .,-]+(?:\d\d?\w*,? )?\d{2,4}$"
    r"|^(?:19|20)\d\d[01]\d[0-3]\d$|\b(?:mon|sat)\w* ?(?:-|to) ?(?:thu|fri|sat|sun)"
    r"|^week(?:day|end)s",
    re.IGNORECASE,
)


def is_harmless(heading: str) -> bool:
    """Return whether a heading plainly has nothing to do with access, as "Town" has not."""
    if heading_key(heading) in HARMLESS_HEADINGS:
        return True
    words = heading_words(heading)
    return any(word in HARMLESS_WORDS for word in words) and not LIMITING.search(" ".join(words))


def could_be_limit(heading: str, cells: Collection[str]) -> bool:
    """Judge by the heading, even if it is misspelt, and then by the cells that are not blank."""
    if heading_key(heading) in HARMLESS_WITHOUT_STATUSES:
        return any(answers.answer_key(cell[:30]) in answers.KEPT_OUT for cell in cells)
    if is_harmless(heading):
        return False
    if LIMITING.search(" ".join(heading_words(heading))):
        return True
    if difflib.get_close_matches(heading_key(heading), LIMITING_KEYS, n=1, cutoff=0.75):
        return True
    # One "left" or one date is enough. A "1" or an "N" among other things is a number or a letter.
    if any(DATE_OR_HOURS.search(cell[:100]) or _is_status_word(cell) for cell in cells):
        return True
    return bool(cells) and all(answers.yes_or_no(cell) is not None for cell in cells)


def _is_status_word(cell: str) -> bool:
    is_word = 1 < len(cell) < 30 and not cell[0].isdigit()
    # These two are also the codes of Ontario and Norway.
    return is_word and cell not in ("ON", "NO") and answers.is_allowed(cell) is not None
