"""Whom a new face resembles, and whose wrong face the doors' models may still hold."""

from alembic import op

revision, down_revision = "6", "5"

STATEMENTS = (
    "ALTER TABLE photos ADD COLUMN is_self_sent INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE photos ADD COLUMN compared INTEGER",
    """
    UPDATE photos SET is_self_sent = 1 WHERE is_pending
    OR person IN (SELECT id FROM people WHERE consent = 'given by themselves, through a link')
    """,
    "CREATE INDEX photos_by_answer ON photos (answer) WHERE answer IS NOT NULL",
    "ALTER TABLE snapshots ADD COLUMN compared INTEGER",
    "ALTER TABLE snapshots ADD COLUMN kept_out TEXT REFERENCES kept_out ON DELETE SET NULL",
    "DROP INDEX snapshots_by_answer",
    "CREATE INDEX snapshots_by_answer ON snapshots (answer, is_doubtful, kept_out, event, face)",
    "CREATE INDEX snapshots_by_kept_out ON snapshots (kept_out) WHERE kept_out IS NOT NULL",
    "CREATE INDEX snapshots_by_ruled_out ON snapshots (ruled_out) WHERE ruled_out IS NOT NULL",
    """
    CREATE TABLE resemblances (
        event INTEGER REFERENCES snapshots ON DELETE CASCADE,
        photo TEXT REFERENCES photos ON DELETE CASCADE,
        person TEXT REFERENCES people ON DELETE CASCADE,
        kept_out TEXT REFERENCES kept_out ON DELETE CASCADE,
        score REAL NOT NULL, is_sure INTEGER NOT NULL
    )
    """,
    "CREATE INDEX resemblances_by_event ON resemblances (event)",
    "CREATE INDEX resemblances_by_photo ON resemblances (photo)",
    """
    CREATE TABLE disowned_faces (
        person TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
        is_barred INTEGER NOT NULL DEFAULT 0
    ) WITHOUT ROWID
    """,
    """
    CREATE TABLE barred_at_doors (
        person TEXT REFERENCES people ON DELETE CASCADE,
        door TEXT REFERENCES doors ON DELETE CASCADE,
        PRIMARY KEY (person, door)
    ) WITHOUT ROWID
    """,
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
