"""Ways out, and the roll call."""

from alembic import op

revision, down_revision = "19", "18"

STATEMENTS = (
    "ALTER TABLE doors ADD COLUMN way_out BOOLEAN NOT NULL DEFAULT 0",
    "ALTER TABLE events ADD COLUMN way_out BOOLEAN NOT NULL DEFAULT 0",
    "CREATE INDEX named_events_by_time ON events (stamp) WHERE name IS NOT NULL",
    """CREATE TABLE roll_calls (
        id TEXT PRIMARY KEY, began REAL NOT NULL, began_by TEXT NOT NULL, alarm REAL NOT NULL,
        last_event INTEGER NOT NULL, used REAL NOT NULL, last_change INTEGER NOT NULL,
        in_evacuation BOOLEAN NOT NULL
    )""",
    """CREATE TABLE roll_marks (
        roll_call TEXT NOT NULL REFERENCES roll_calls ON DELETE CASCADE, key TEXT NOT NULL,
        person TEXT REFERENCES people ON DELETE CASCADE, name TEXT, added_by TEXT,
        ticked REAL, ticked_by TEXT, last_event INTEGER,
        PRIMARY KEY (roll_call, key)
    )""",
    "CREATE INDEX roll_marks_by_person ON roll_marks (person)",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
