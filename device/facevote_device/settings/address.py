"""Reading a camera's address, and never showing the password that it may hold."""

import os
import re

from facevote_models.errors import FacevoteError

PI_CAMERA = "picamera"
SCHEMES = ("rtsp", "rtsps", "http", "https")
LONGEST_MESSAGE = 600
# A quoted text or a word with a scheme, a login, or a query.
SECRET = r"{0}*(?::/|//|:{0}*@|\?{0}*=){0}*"
SECRETS = re.compile(
    "|".join([*(q + SECRET.format(f"[^{q}]") + q for q in "\"'"), SECRET.format(r"\S")])
)


def is_stream(source: str) -> bool:
    return "://" in source


def is_live(source: str) -> bool:
    return (
        source == PI_CAMERA or source.isdecimal() or is_stream(source) or source.startswith("/dev/")
    )


def public_name(source: str) -> str:
    """A password can be anywhere in a URL, even a mistyped one, so no part of one is shown."""
    if not os.path.isfile(source) and set(source) & set(":@?=&"):  # noqa: PTH113 - never raises
        return "the network camera"
    return f"camera {source}" if is_live(source) else source


def without_secrets(message: str) -> str:
    return SECRETS.sub("(an address)", message[:LONGEST_MESSAGE])


def clean_url(url: str) -> str:
    """The URL that was meant. Raw in a password, # / and ? would end the host's name early."""
    scheme, _, rest = url.strip().replace("#", "%23").partition("://")
    if scheme.lower() not in SCHEMES:
        raise FacevoteError(f"a camera's URL must start with one of {', '.join(SCHEMES)}")
    authority = re.split("[/?]", rest)[0]
    if ":" in authority and "@" in rest[len(authority) :]:
        raise FacevoteError(
            "the camera's URL can be read in two ways: in a password write / as %2F and ? as %3F, "
            "and after the host write @ as %40"
        )
    return f"{scheme.lower()}://{rest}"
