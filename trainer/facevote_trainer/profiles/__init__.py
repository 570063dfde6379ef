"""The stages in which classic and deep differ."""
