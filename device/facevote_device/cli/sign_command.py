"""The sign command."""

from pathlib import Path

import click

from facevote.cli.terminal import PATH, say
from facevote_access.signs import sign_svg
from facevote_device.system.owner import hand_back


@click.command()
@click.option("-o", "--output", type=PATH, default="sign.svg", show_default=True)
def sign(output: Path) -> None:
    """Write a one-page sign that tells people to turn their head."""
    if output.suffix.lower() != ".svg":
        raise click.BadParameter("the sign is a drawing, so end the name in .svg", param_hint="-o")
    output.write_text(sign_svg(), "utf-8")
    hand_back(output)
    say(f"Saved {output}. Open it in a browser, print it, and hang it beside the camera.")
