"""Telling people and programs what needs their attention."""
