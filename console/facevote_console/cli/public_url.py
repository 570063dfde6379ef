"""Reading the option `--public-url`."""

import re

import click

ORIGIN = re.compile(
    r"https?://([a-z0-9]([a-z0-9._-]*[a-z0-9])?|\[[0-9a-f:]+\])(:(?P<port>\d{1,5}))?"
)


def checked_origin(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    """Return the address as links begin with it. Pages cannot be served under a path."""
    if url is None:
        return None
    found = ORIGIN.fullmatch(url.lower().removesuffix("/"))
    if not found or not 0 < int(found["port"] or 443) < 2**16:
        raise click.BadParameter("give an address like https://doors.example.org, with no path")
    return found[0].removesuffix(":443" if found[0].startswith("https") else ":80")
