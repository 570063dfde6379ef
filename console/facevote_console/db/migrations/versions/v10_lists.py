"""What lists know of people."""

revision, down_revision = "10", "9"


def upgrade() -> None:
    pass
