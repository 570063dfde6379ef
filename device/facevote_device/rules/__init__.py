"""From a door's settings, state and model to the rules that it obeys."""
