"""The errors that facevote raises on purpose. Each message is one line fit to show a user."""


class FacevoteError(Exception):
    """Root of every error that bad input or a bad set-up causes."""


class ModelError(FacevoteError):
    """A model file is damaged, foreign or too new."""


class PictureError(FacevoteError):
    """A picture or video cannot be read."""
