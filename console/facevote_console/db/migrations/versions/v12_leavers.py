"""When leavers' faces are erased. An upgraded site lacks the fact that an owner has agreed."""

from alembic import op

revision, down_revision = "12", "11"

STATEMENTS = (
    """
    CREATE TABLE leavers (
        person TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
        cause TEXT NOT NULL, ended REAL NOT NULL, warned REAL
    ) WITHOUT ROWID
    """,
    """
    CREATE TABLE kept_faces (
        person TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE, until TEXT
    ) WITHOUT ROWID
    """,
    """
    CREATE TABLE once_admitted (
        person TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE
    ) WITHOUT ROWID
    """,
    # A leaver's visits may all be pruned, so at a site in use a change of groups counts too.
    """
    INSERT INTO once_admitted SELECT id FROM people
    WHERE id IN (SELECT person FROM events WHERE event = 'granted')
    OR EXISTS (SELECT 1 FROM events WHERE event = 'granted') AND id IN (
        SELECT person FROM changes
        WHERE kind = 'person-groups-changed' OR old_sentence = 'changed the groups of {person}'
    )
    """,
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
