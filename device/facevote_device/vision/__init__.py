"""From frames to the credential of a face: tracks, looks and visits."""
