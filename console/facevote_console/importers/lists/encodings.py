"""Turning a CSV file's bytes into text."""

from contextlib import suppress
from typing import Literal, NamedTuple

from charset_normalizer import from_bytes

from facevote_console.errors import Refused

Encoding = Literal["windows-1252", "windows-1250"]
# A list of names is too short to tell these apart: the library takes most Spanish, French and
# Danish lists for the second. So someone is asked wherever it makes a difference.
CODE_PAGES: dict[Encoding, str] = {
    "windows-1252": "Western European",
    "windows-1250": "Central European",
}
UNICODE = ["utf_8", "utf_16"]  # The first that fits is taken.
ANY_MESS = 100.0  # The library would otherwise give up on a table that is mostly punctuation.
NOT_A_LIST = "This file is not a list that can be read. Save it as “CSV UTF-8” or as XLSX."
SAMPLE_LENGTH = 60


class Sample(NamedTuple):
    encoding: Encoding
    region: str
    text: str


class EncodingQuestion(NamedTuple):
    """The first line whose letters depend on the code page. `Choices.encoding` answers it."""

    line: int
    samples: list[Sample]


def decoded(data: bytes, encoding: Encoding | None) -> tuple[str, EncodingQuestion | None]:
    """Return the text, which is in doubt if a question comes with it. Unicode is never in doubt."""
    matches = from_bytes(data, cp_isolation=UNICODE, threshold=ANY_MESS)
    match = min(matches, key=lambda match: UNICODE.index(match.encoding), default=None)
    texts = _in_code_pages(data, encoding) if match is None else {}
    text = next(iter(texts.values()), None) if match is None else str(match)
    if text is None or "\0" in text:
        raise Refused(NOT_A_LIST, "file")
    return text, _question(data) if texts and encoding not in texts else None


def _in_code_pages(data: bytes, chosen: Encoding | None) -> dict[Encoding, str]:
    """Return the text in each code page that has all of its letters, with the chosen one first."""
    texts = {}
    for page in sorted(CODE_PAGES, key=lambda page: page != chosen):
        with suppress(UnicodeDecodeError):
            texts[page] = data.decode(page)
    return texts


def _question(data: bytes) -> EncodingQuestion | None:
    differing = [
        byte
        for byte in range(128, 256)
        if len({bytes([byte]).decode(page, "replace") for page in CODE_PAGES}) > 1
    ]
    at = min((data.index(byte) for byte in differing if byte in data), default=None)
    if at is None:
        return None
    before = data[: at + 1].splitlines()
    around = before[-1][-SAMPLE_LENGTH // 2 :] + data[at + 1 : at + SAMPLE_LENGTH // 2]
    samples = [
        Sample(page, CODE_PAGES[page], around.splitlines()[0].decode(page))
        for page in _in_code_pages(data, None)
    ]
    return EncodingQuestion(len(before), samples)
