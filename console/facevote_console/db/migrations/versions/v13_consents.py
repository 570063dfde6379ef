"""What each person agreed to."""

revision, down_revision = "13", "12"


def upgrade() -> None:
    pass
