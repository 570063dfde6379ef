"""What a door gains by learning its people, and what it risks. `__main__.py` gives the method."""
