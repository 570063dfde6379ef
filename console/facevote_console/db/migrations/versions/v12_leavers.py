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
    """
    INSERT INTO once_admitted SELECT id FROM people
    WHERE EXISTS (SELECT 1 FROM events WHERE person = people.id AND event = 'granted')
    """,
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
