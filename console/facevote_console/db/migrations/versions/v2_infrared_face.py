"""An owner can let a face in under infrared."""

from alembic import op
from sqlalchemy import Column, Integer

revision, down_revision = "2", "1"


def upgrade() -> None:
    op.add_column("doors", Column("infrared_face", Integer, nullable=False, server_default="0"))
