"""A door's `door.toml`."""
