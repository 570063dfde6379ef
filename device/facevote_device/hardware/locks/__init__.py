"""The relay, the exit button, the contact and the indicator."""
