"""Frames, from a live camera or a file."""
