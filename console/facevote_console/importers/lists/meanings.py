"""What a column of a list can mean."""

from enum import StrEnum


class Meaning(StrEnum):
    """The values are stored and sent in forms, so they never change."""

    NAME = "name"
    FIRST_NAME = "first_name"
    MIDDLE_NAME = "middle_name"
    LAST_NAME = "last_name"
    EXTERNAL_ID = "external_id"
    EMAIL = "email"
    GROUPS = "groups"
    STARTS = "starts"
    ENDS = "ends"
    ALLOWED = "allowed"
    BARRED = "barred"
    CONSENT = "consent"
    CARD = "card"
    FACILITY = "facility"
    IGNORE = "ignore"

    @property
    def words(self) -> str:
        """Return what a page calls it."""
        return WORDS[self]


WORDS = {
    Meaning.NAME: "Full name",
    Meaning.FIRST_NAME: "First name",
    Meaning.MIDDLE_NAME: "Middle name",
    Meaning.LAST_NAME: "Last name",
    Meaning.EXTERNAL_ID: "Id in your own system",
    Meaning.EMAIL: "E-mail address",
    Meaning.GROUPS: "Groups",
    Meaning.STARTS: "Access starts",
    Meaning.ENDS: "Access ends",
    Meaning.ALLOWED: "Status, or yes means allowed in",
    Meaning.BARRED: "Yes means revoked",
    Meaning.CONSENT: "Agreed to face recognition",
    Meaning.CARD: "Card number",
    Meaning.FACILITY: "Card's facility code",
    Meaning.IGNORE: "Ignore this column",
}

NAME_PARTS = (Meaning.FIRST_NAME, Meaning.MIDDLE_NAME, Meaning.LAST_NAME)
# These say who a row is about. A list needs one of them, and has each at most once.
IDENTIFYING = (Meaning.NAME, *NAME_PARTS, Meaning.EXTERNAL_ID, Meaning.EMAIL)
