"""Many pictures or claims at once."""
