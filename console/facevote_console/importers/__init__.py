"""Bringing in what an owner already had."""
