"""A made-up site, with real doors behind drawn cameras. It never touches a pin."""
