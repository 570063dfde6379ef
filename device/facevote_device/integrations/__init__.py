"""Whatever listens to a door."""
