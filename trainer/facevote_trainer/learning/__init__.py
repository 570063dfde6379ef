"""What a model learns of its people from their visits to one door."""
