"""The model file and the pinned pretrained networks."""
