"""A site's folder and its database."""
