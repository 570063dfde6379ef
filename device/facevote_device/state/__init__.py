"""What a door keeps for itself, where no edit of its settings can reach."""
