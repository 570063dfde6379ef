"""What the doors ask of the site."""
