"""Checking a door's set-up, and saying what to change."""
