"""The site's doors, as their owner deals with them."""
