"""The sign that tells visitors to turn their head. The console prints the same one."""

from importlib.resources import files
from pathlib import Path

import click

from facevote.cli.terminal import PATH, say
from facevote_device.system.owner import hand_back


def sign_svg() -> str:
    """Return the drawing, which fits both A4 and Letter."""
    return (files(__package__) / "sign.svg").read_text("utf-8")


@click.command()
@click.option("-o", "--output", type=PATH, default="sign.svg", show_default=True)
def sign(output: Path) -> None:
    """Write a one-page sign that tells people to turn their head."""
    if output.suffix.lower() != ".svg":
        raise click.BadParameter("the sign is a drawing, so end the name in .svg", param_hint="-o")
    output.write_text(sign_svg(), "utf-8")
    hand_back(output)
    say(f"Saved {output}. Open it in a browser, print it, and hang it beside the camera.")
