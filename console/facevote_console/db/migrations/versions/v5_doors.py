"""What a door can do, what it refuses by itself, and what it is still obeying."""

from alembic import op

revision, down_revision = "5", "4"

STATEMENTS = (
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
    # The changes still name a first door that was removed.
    """
    INSERT INTO facts (name, value)
    SELECT 'first door', door FROM (
        SELECT door, 0 AS source, id AS place FROM changes WHERE door NOT NULL
        UNION ALL SELECT id, 1, rowid FROM doors
    ) ORDER BY source, place LIMIT 1
    """,
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
