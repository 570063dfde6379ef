"""The papers' experiments, run on the code that trains the product."""
