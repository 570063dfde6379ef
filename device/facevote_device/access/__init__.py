"""Credentials, rules, and the one decision. Nothing here reads a file, a pin or a clock."""
