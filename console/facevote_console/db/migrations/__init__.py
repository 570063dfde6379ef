"""Alembic's steps from each format of a site to the next."""
