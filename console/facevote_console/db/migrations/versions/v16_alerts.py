"""Who gets alerts, and the alerts that wait to be sent."""

from alembic import op

revision, down_revision = "16", "15"

STATEMENTS = (
    """CREATE TABLE recipients (
        id TEXT PRIMARY KEY, url TEXT NOT NULL, service TEXT NOT NULL, is_public BOOLEAN NOT NULL,
        targets TEXT NOT NULL,
        name TEXT NOT NULL, kinds JSON NOT NULL, doors JSON, hours JSON NOT NULL,
        pictures BOOLEAN NOT NULL, version INTEGER NOT NULL DEFAULT 0,
        failure TEXT, is_tested BOOLEAN NOT NULL DEFAULT 0
    )""",
    """CREATE TABLE chosen_people (
        recipient TEXT NOT NULL REFERENCES recipients ON DELETE CASCADE,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        PRIMARY KEY (recipient, person)
    )""",
    """CREATE TABLE waiting_alerts (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        recipient TEXT NOT NULL REFERENCES recipients ON DELETE CASCADE,
        event INTEGER REFERENCES events ON DELETE CASCADE,
        kind TEXT NOT NULL, code TEXT NOT NULL, door TEXT,
        person TEXT REFERENCES people ON DELETE CASCADE, happened REAL NOT NULL
    )""",
    "CREATE INDEX chosen_people_by_person ON chosen_people (person)",
    "CREATE INDEX waiting_alerts_by_recipient ON waiting_alerts (recipient, kind, code, door)",
    "CREATE INDEX waiting_alerts_by_event ON waiting_alerts (event)",
    "CREATE INDEX waiting_alerts_by_person ON waiting_alerts (person)",
    # However its event is erased, an alarm is still sent, with no name.
    """CREATE TRIGGER keep_waiting_alarms BEFORE DELETE ON events BEGIN
        UPDATE waiting_alerts SET event = NULL WHERE event = old.id AND kind = 'alarm';
    END""",
    "ALTER TABLE events ADD COLUMN is_repeat BOOLEAN",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
