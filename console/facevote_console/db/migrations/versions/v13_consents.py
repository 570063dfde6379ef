"""What each person agreed to, whose face has been erased, and the receipts of erasures."""

from alembic import op

revision, down_revision = "13", "12"

STATEMENTS = (
    "CREATE TABLE consent_words (id TEXT PRIMARY KEY, words TEXT NOT NULL)",
    """
    CREATE TABLE consents (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        stamp REAL, how TEXT NOT NULL, words TEXT REFERENCES consent_words,
        had_declined INTEGER NOT NULL DEFAULT 0, withdrawn REAL
    )
    """,
    "CREATE INDEX consents_by_person ON consents (person)",
    """
    INSERT INTO consents (person, stamp, how)
    SELECT id, consented, consent FROM people WHERE consent IS NOT NULL
    """,
    """
    CREATE TABLE erased_faces (
        person TEXT PRIMARY KEY, times INTEGER NOT NULL, was_withdrawn INTEGER NOT NULL
    ) WITHOUT ROWID
    """,
    """
    CREATE TABLE receipts (
        id TEXT PRIMARY KEY, kind TEXT NOT NULL, stamp REAL NOT NULL, actor TEXT NOT NULL,
        person TEXT REFERENCES people ON DELETE SET NULL, erased TEXT NOT NULL,
        backups INTEGER NOT NULL, former_devices INTEGER NOT NULL,
        kept_out TEXT NOT NULL DEFAULT '[]'
    )
    """,
    "CREATE INDEX receipts_by_person ON receipts (person) WHERE person IS NOT NULL",
    """
    CREATE TABLE receipt_doors (
        receipt TEXT NOT NULL REFERENCES receipts ON DELETE CASCADE,
        door TEXT NOT NULL, name TEXT NOT NULL, bearer TEXT NOT NULL,
        confirmed REAL, keeps_snapshots INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (receipt, door)
    )
    """,
    "CREATE INDEX receipt_doors_awaited ON receipt_doors (bearer) WHERE confirmed IS NULL",
    "ALTER TABLE photos ADD COLUMN is_stripped INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE kept_out ADD COLUMN is_leavers INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE kept_out ADD COLUMN person TEXT REFERENCES people ON DELETE SET NULL",
    "CREATE INDEX kept_out_by_person ON kept_out (person) WHERE person IS NOT NULL",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
