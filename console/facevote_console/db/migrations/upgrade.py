"""Bringing a site's database up to today's format."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection

from facevote_console.errors import DamagedSite


def upgrade(connection: Connection, version: int) -> None:
    """Run every step after `version`, inside the caller's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    if version:  # the first release kept its version only in SQLite's `user_version`
        command.stamp(config, str(version))
    command.upgrade(config, "head")
    if connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise DamagedSite("some of its rows refer to others that are missing")
