"""Alembic runs this file to find its connection."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
