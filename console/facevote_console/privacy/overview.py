"""What a person's page shows of their consent."""

from typing import NamedTuple

from facevote_console.people import consent_text, consents, kept_out
from facevote_console.people.consent_text import Words
from facevote_console.people.consents import Consent
from facevote_console.people.people import Person
from facevote_console.privacy import receipts, without_a_face
from facevote_console.privacy.receipts import Receipt
from facevote_console.site.core import Site

RECEIPTS_SHOWN = 5


class Overview(NamedTuple):
    consents: list[Consent]
    to_agree: Words | None  # if no consent is in force, or it is unproved
    is_unproved: bool  # their photos rest on the consent of a link whose own photos wait
    has_withdrawn: bool
    warnings: list[str]  # where their withdrawal shuts them out
    receipts: list[Receipt]
    is_kept_out: bool  # a copy of their face is


def of(site: Site, person: Person) -> Overview:
    given = consents.of(site, person.id)
    has_withdrawn = not person.consent and consents.has_withdrawn(site, person.id)
    may_have_receipts = has_withdrawn or any(each.withdrawn for each in given)
    is_unproved = consents.is_unproved_under_photos(site, person.id)
    return Overview(
        consents=given,
        to_agree=consent_text.current(site) if is_unproved or not person.consent else None,
        is_unproved=is_unproved,
        has_withdrawn=has_withdrawn,
        warnings=without_a_face.warnings(site, person) if has_withdrawn else [],
        receipts=receipts.newest(site, RECEIPTS_SHOWN, 0, person.id) if may_have_receipts else [],
        is_kept_out=bool(kept_out.of_people(site, [person.id])),
    )
