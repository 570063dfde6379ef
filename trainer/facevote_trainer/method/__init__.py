"""Weighted regional voting, on arrays: regions, subspaces, weights and calibration."""
