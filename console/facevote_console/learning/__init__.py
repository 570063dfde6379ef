"""What doors learn of their people: taking sightings in, judging them, and showing them."""
