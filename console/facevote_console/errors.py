"""Why an operation was refused. Each message is fit to show on a page."""

from facevote_models.errors import FacevoteError


class Refused(FacevoteError):
    """`field` names the input that is to blame, if one is."""

    status = 400

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Anonymous(Refused):
    status = 401


class Forbidden(Refused):
    status = 403


class NotFound(Refused):
    status = 404


class Conflict(Refused):
    status = 409


class AlreadySent(Conflict):
    """A form came again, and what it showed the first time is no longer at hand."""

    def __init__(self) -> None:
        super().__init__(
            "This form was already sent, so nothing was done a second time. Open its page again "
            "to see how things stand. A PIN, a link or a pass that it made cannot be shown again.",
            "_once",
        )


class TooLarge(Refused):
    status = 413


class TooMany(Refused):
    status = 429


class Unavailable(Refused):
    status = 503


class DiskFailure(Refused):
    status = 507

    def __init__(self) -> None:
        cause = "the console cannot write to its disk, which may be full"
        super().__init__(f"Nothing was changed: {cause}.")


class DamagedSite(Refused):
    status = 500


def as_sentence(error: Exception) -> str:
    """Return a command's message as a page shows it."""
    return f"{str(error)[0].upper()}{str(error)[1:]}."
