"""What happened at the doors, and who changed what."""
