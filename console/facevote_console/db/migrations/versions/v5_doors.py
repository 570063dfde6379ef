"""TRANSITIONAL: what the doors work adds."""

revision, down_revision = "5", "4"


def upgrade() -> None:
    pass
