"""A site's operations. Pages, the API and commands all call these."""
