"""Finding a face, aligning it, and judging its quality and liveness."""
