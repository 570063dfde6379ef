"""Cards without their last digits."""

from alembic import op

revision, down_revision = "11", "10"


def upgrade() -> None:
    op.execute("ALTER TABLE keys ADD COLUMN number_digest TEXT")
    op.execute("ALTER TABLE keys ADD COLUMN label TEXT")
    op.execute("CREATE UNIQUE INDEX keys_by_number ON keys (number_digest)")
