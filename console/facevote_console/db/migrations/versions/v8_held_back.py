"""A restore lists what it held back, and remembers the site as it was restored."""

from alembic import op

revision, down_revision = "8", "7"

HELD_BACK = """
CREATE TABLE held_back (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL,
    person TEXT REFERENCES people ON DELETE CASCADE, door TEXT REFERENCES doors ON DELETE CASCADE,
    grp INTEGER REFERENCES groups ON DELETE CASCADE, subject TEXT, label TEXT,
    backup TEXT, kept TEXT, number INTEGER NOT NULL, removed BLOB
)
"""
RESTORED_VALUES = """
CREATE TABLE restored_values (
    kind TEXT NOT NULL, person TEXT REFERENCES people ON DELETE CASCADE, door TEXT, grp INTEGER,
    subject TEXT, value TEXT
)
"""
# The first console held back only one thing: it revoked people, and marked them.
LIST_REVOKED = """
INSERT INTO held_back (kind, person, backup, kept, number)
SELECT 'revoked', id, 'false', 'true', (SELECT value FROM facts WHERE name = 'number')
FROM people WHERE held AND revoked
"""


def upgrade() -> None:
    op.execute(HELD_BACK)
    op.execute(RESTORED_VALUES)
    op.create_index("held_back_by_person", "held_back", ["person"])
    op.create_index("restored_values_by_person", "restored_values", ["person"])
    op.execute(LIST_REVOKED)
