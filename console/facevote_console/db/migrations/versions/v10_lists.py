"""People gain an external id and an e-mail address, and the site remembers what lists said."""

from alembic import op
from sqlalchemy import Column, Text

revision, down_revision = "10", "9"

COLUMNS = (
    "external_id",
    "external_key",
    "email",
    "listed_name",
    "given_starts",
    "given_ends",
    "list_revocation",
)
UNIQUE_IDS = """
CREATE UNIQUE INDEX people_by_external_key ON people (external_key) WHERE external_key IS NOT NULL
"""
# Dates that were ever edited count as set by hand, so no list widens them unasked.
KEEP_UNEDITED_DATES = """
UPDATE people SET given_starts = starts, given_ends = ends
WHERE id NOT IN (
    SELECT person FROM changes
    WHERE person IS NOT NULL AND (
        kind IN ('person-dates-changed', 'person-held-back')
        OR old_sentence = 'changed the dates of {person}'
    )
)
"""
ERASED_MARKS = """
CREATE TABLE erased_marks (
    erased TEXT NOT NULL, kind TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (erased, kind, hash)
) WITHOUT ROWID
"""
KNOWN_CARDS = """
CREATE TABLE known_cards (
    person TEXT NOT NULL REFERENCES people ON DELETE CASCADE, digest TEXT NOT NULL,
    PRIMARY KEY (person, digest)
) WITHOUT ROWID
"""


def upgrade() -> None:
    for name in COLUMNS:
        op.add_column("people", Column(name, Text))
    for statement in (UNIQUE_IDS, KEEP_UNEDITED_DATES, ERASED_MARKS, KNOWN_CARDS):
        op.execute(statement)
