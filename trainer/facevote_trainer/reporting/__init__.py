"""Measuring a model, and showing the result."""
