"""When leavers' faces are erased."""

revision, down_revision = "12", "11"


def upgrade() -> None:
    pass
