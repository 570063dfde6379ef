"""Changes to people and their keys."""

from facevote_console.changes.kind import Fields, Kind


def _dates(before: Fields, after: Fields) -> str:
    return f"from {after['starts'] or 'any time'} to {after['ends'] or 'no end'}"


def _groups(before: Fields, after: Fields) -> str:
    return f"now {', '.join(after['group_names']) or 'none'}"


def _card(before: Fields, after: Fields) -> str | None:
    return (after or before).get("label")


PERSON_ADDED = Kind("person-added", "added {person}")
PERSON_RENAMED = Kind(
    "person-renamed", "renamed {person}", lambda before, _: f"was {before['name']}"
)
PERSON_REVOKED = Kind("person-revoked", "revoked {person}")
PERSON_LET_BACK_IN = Kind("person-let-back-in", "let {person} back in")
PERSON_DATES_CHANGED = Kind("person-dates-changed", "changed the dates of {person}", _dates)
PERSON_GROUPS_CHANGED = Kind("person-groups-changed", "changed the groups of {person}", _groups)
PERSON_EXTERNAL_ID_CHANGED = Kind(
    "person-external-id-changed",
    "changed the id of {person}",
    lambda _, after: f"now {after['external_id'] or 'none'}",
)
PERSON_EMAIL_CHANGED = Kind(
    "person-email-changed",
    "changed the e-mail address of {person}",
    lambda _, after: f"now {after['email'] or 'none'}",
)
PERSON_INVITED = Kind("person-invited", "made an enrolment link for {person}")
PERSON_EXPORTED = Kind("person-exported", "exported the data of {person}")
PERSON_ERASED = Kind("person-erased", "erased {person}")
CONSENT_RECORDED = Kind("consent-recorded", "recorded the consent of {person}")
CONSENT_DECLINED = Kind("consent-declined", "recorded that {person} does not agree to photos")

# `before` and `after` hold a key's id, and never its digest.
PIN_GIVEN = Kind("pin-given", "gave {person} a new PIN")
PIN_TAKEN = Kind("pin-taken", "took a PIN from {person}")
DURESS_PIN_GIVEN = Kind("duress-pin-given", "gave {person} a new duress PIN")
DURESS_PIN_TAKEN = Kind("duress-pin-taken", "took a duress PIN from {person}")
CARD_GIVEN = Kind("card-given", "gave {person} a card", _card)
CARD_TAKEN = Kind("card-taken", "took a card from {person}", _card)
