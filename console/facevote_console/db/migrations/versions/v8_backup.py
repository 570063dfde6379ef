"""TRANSITIONAL: what the backup work adds."""

revision, down_revision = "8", "7"


def upgrade() -> None:
    pass
