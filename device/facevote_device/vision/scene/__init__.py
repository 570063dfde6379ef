"""The empty view that a door knows, and whether a face stands in it."""
