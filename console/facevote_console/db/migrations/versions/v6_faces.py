"""TRANSITIONAL: what the faces work adds."""

revision, down_revision = "6", "5"


def upgrade() -> None:
    pass
