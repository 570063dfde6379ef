"""An owner can have a door ring for a visitor who waits."""

from alembic import op
from sqlalchemy import Column, Integer

revision, down_revision = "18", "17"


def upgrade() -> None:
    op.add_column("doors", Column("rings_for_waiting", Integer, nullable=False, server_default="0"))
