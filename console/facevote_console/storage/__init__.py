"""The site's files."""
