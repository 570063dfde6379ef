"""The `Lock` interface, its kinds, and the timing of an unlock."""
