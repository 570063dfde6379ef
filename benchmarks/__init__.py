"""Measurements, and the scripts that make the shipped statistics. Run each with `python -m`."""
