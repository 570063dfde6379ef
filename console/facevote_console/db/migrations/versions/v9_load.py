"""TRANSITIONAL: what the load work adds."""

revision, down_revision = "9", "8"


def upgrade() -> None:
    pass
