"""Remember which forms were sent, so that each acts once."""

from alembic import op
from sqlalchemy import Column, Float, Text

revision, down_revision = "9", "8"


def upgrade() -> None:
    op.create_table(
        "sent_forms",
        Column("fingerprint", Text, primary_key=True),
        Column("stamp", Float, nullable=False, index=True),
    )
