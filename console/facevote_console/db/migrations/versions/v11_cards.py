"""Cards without their last digits."""

revision, down_revision = "11", "10"


def upgrade() -> None:
    pass
