"""TRANSITIONAL: what the history work adds."""

revision, down_revision = "7", "6"


def upgrade() -> None:
    pass
