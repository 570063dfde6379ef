"""Saving a site as one file, and restoring it."""
