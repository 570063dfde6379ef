"""What a door runs on: its model, its settings and its own state."""
