"""Whether a face is solid, from how its parts move against each other as it turns."""
