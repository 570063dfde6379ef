"""A site: its people, rules, doors and history."""
