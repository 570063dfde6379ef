"""Doors learn their people, and people can enrol at a door."""

from alembic import op

revision, down_revision = "15", "14"

STATEMENTS = (
    """
    CREATE TABLE sightings (
        id TEXT PRIMARY KEY,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        door TEXT NOT NULL REFERENCES doors ON DELETE CASCADE,
        kind TEXT NOT NULL, stamp REAL NOT NULL, day TEXT, cells BLOB NOT NULL,
        score REAL NOT NULL, anchor_score REAL, key TEXT, state TEXT NOT NULL DEFAULT 'new',
        is_trained INTEGER NOT NULL DEFAULT 0, is_approved INTEGER NOT NULL DEFAULT 0,
        picture BLOB
    )
    """,
    "CREATE INDEX sightings_by_person ON sightings (person, door)",
    "CREATE INDEX sightings_by_state ON sightings (state)",
    "CREATE INDEX sightings_by_key ON sightings (key, person, door) WHERE key IS NOT NULL",
    "CREATE INDEX sightings_by_door ON sightings (door)",
    "CREATE INDEX sightings_with_pictures ON sightings (stamp) WHERE picture IS NOT NULL",
    "CREATE TABLE taken_sightings (id TEXT PRIMARY KEY, stamp REAL NOT NULL)",
    """
    CREATE TABLE taught (
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        door TEXT NOT NULL REFERENCES doors ON DELETE CASCADE,
        sightings INTEGER NOT NULL, threshold REAL, PRIMARY KEY (person, door)
    )
    """,
    """
    CREATE TABLE visit_scores (
        id INTEGER PRIMARY KEY AUTOINCREMENT, sighting TEXT NOT NULL UNIQUE,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        door TEXT NOT NULL REFERENCES doors ON DELETE CASCADE,
        stamp REAL NOT NULL, score REAL NOT NULL, anchor_score REAL NOT NULL, key TEXT,
        is_learnable INTEGER NOT NULL, is_falling INTEGER NOT NULL DEFAULT 0
    )
    """,
    "CREATE INDEX visit_scores_by_person ON visit_scores (person, door)",
    "CREATE INDEX visit_scores_by_key ON visit_scores (key, person, door) WHERE key IS NOT NULL",
    "CREATE INDEX falling_scores ON visit_scores (person, stamp) WHERE is_falling",
    "CREATE INDEX visit_scores_by_door ON visit_scores (door)",
    """
    CREATE TABLE door_enrolments (
        person TEXT PRIMARY KEY REFERENCES people ON DELETE CASCADE, ends REAL NOT NULL,
        problem TEXT
    )
    """,
    """
    CREATE TABLE door_photos (
        photo TEXT PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
        person TEXT NOT NULL REFERENCES people ON DELETE CASCADE, key TEXT NOT NULL
    )
    """,
    "ALTER TABLE disowned_faces DROP COLUMN is_barred",  # every face there is now withheld
    "ALTER TABLE people ADD COLUMN learns INTEGER NOT NULL DEFAULT 1",
)


def upgrade() -> None:
    for statement in STATEMENTS:
        op.execute(statement)
