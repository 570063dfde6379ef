"""Each door's open hours, its latest Lock now, and what it does in a fire."""

from alembic import op

revision, down_revision = "17", "16"

COLUMNS = (
    "may_stand_open INTEGER NOT NULL DEFAULT 0",
    "unlock_hours TEXT NOT NULL DEFAULT '[]'",
    "first_person_in INTEGER NOT NULL DEFAULT 1",
    "on_fire TEXT NOT NULL DEFAULT 'end-open-hours'",
    "locked_at REAL",
)


def upgrade() -> None:
    for column in COLUMNS:
        op.execute(f"ALTER TABLE doors ADD COLUMN {column}")
