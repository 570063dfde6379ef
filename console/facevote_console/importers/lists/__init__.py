"""Importing a list of people: `source` reads it, `planning` matches it, and `writing` stores it."""
