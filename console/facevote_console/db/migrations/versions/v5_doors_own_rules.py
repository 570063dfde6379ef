"""What a door can do, what it refuses by itself, and what it is still obeying."""

from alembic import op

revision, down_revision = "5", "4"

STATEMENTS = (
    "ALTER TABLE doors DROP COLUMN has_number",
    "DROP VIEW barred",
    "ALTER TABLE doors ADD COLUMN abilities TEXT",
    "ALTER TABLE doors ADD COLUMN own_rules BLOB",
    "ALTER TABLE doors ADD COLUMN own_digest TEXT",
    "ALTER TABLE doors ADD COLUMN inherited_rules BLOB",
    """
    CREATE TABLE replaced_devices (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        door TEXT NOT NULL REFERENCES doors ON DELETE CASCADE,
        bearer TEXT NOT NULL UNIQUE, secret BLOB NOT NULL
    )
    """,
    """
    CREATE TABLE held_revisions (
        door TEXT NOT NULL REFERENCES doors ON DELETE CASCADE, digest TEXT NOT NULL, data BLOB,
        PRIMARY KEY (door, digest)
    )
    """,
    "CREATE INDEX alarms_by_receipt ON events (received) WHERE event = 'alarm'",
    """
    INSERT INTO facts (name, value)
    SELECT 'has let in', 1 FROM events WHERE event = 'granted' AND received AND NOT replay LIMIT 1
    """,
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
