"""Erasing the faces of people whose access has ended, after notice."""
