"""What an owner does to a door: enrolling, revoking, erasing and deploying."""
