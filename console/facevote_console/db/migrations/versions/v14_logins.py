"""One-time codes, and tokens that end."""

from alembic import op

revision, down_revision = "14", "13"

COLUMNS = {
    "accounts": (
        "code_secret TEXT",
        "used_steps JSON NOT NULL DEFAULT '[]'",
        "recovery_codes JSON NOT NULL DEFAULT '[]'",
        "codes_version INTEGER NOT NULL DEFAULT 0",
        "wrong_codes INTEGER NOT NULL DEFAULT 0",
        "last_wrong_code REAL",
    ),
    "sessions": ("offered_secret TEXT", "offered REAL"),
    "tokens": ("ends REAL", "used REAL", "version INTEGER NOT NULL DEFAULT 0"),
}


def upgrade() -> None:
    for table, columns in COLUMNS.items():
        for column in columns:
            op.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
