"""From folders to each person's usable faces."""
