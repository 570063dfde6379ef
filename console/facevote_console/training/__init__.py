"""Keeping the doors' models level with the site's photos."""
