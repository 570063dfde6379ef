"""What every feature of a site shares."""
