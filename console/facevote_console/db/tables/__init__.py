"""The tables, as queries see them. The migrations hold their constraints and indexes."""
