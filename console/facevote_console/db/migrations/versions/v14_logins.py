"""One-time codes, and tokens that end."""

revision, down_revision = "14", "13"


def upgrade() -> None:
    pass
