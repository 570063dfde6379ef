"""The only place that wires a door's parts together."""
