"""The site as it was first released."""

from pathlib import Path

from alembic import op

revision, down_revision = "1", None


def upgrade() -> None:
    for statement in Path(__file__).with_suffix(".sql").read_text("utf-8").split(";\n"):
        op.get_bind().exec_driver_sql(statement)
