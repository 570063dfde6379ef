"""The one way to the lock."""
