"""The cameras, locks and readers of a door."""
