"""The command that runs a console."""

from contextlib import closing
from pathlib import Path

import click

from facevote.cli.terminal import PATH, say
from facevote_console.auth import accounts
from facevote_console.cli.options import (
    PORT,
    models_option,
    open_site,
    profile_option,
)
from facevote_console.cli.public_url import checked_origin
from facevote_console.site.core import TERMINAL
from facevote_console.storage.certificate import fingerprint


@click.command()
@click.argument("root", metavar="SITE", type=PATH, required=False)
@click.option(
    "--demo", is_flag=True, help="A made-up site with simulated doors, deleted at the end."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="0.0.0.0 lets phones and doors in, over HTTPS.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, show_default=True)
@click.option("--name", "names", multiple=True, help="Another name by which browsers reach it.")
@click.option(
    "--public-url",
    metavar="URL",
    callback=checked_origin,
    help="The address of a proxy that stands before it. Links in alerts use it.",
)
@click.option("--cert", type=PATH, metavar="PEM", help="Your own certificate, for browsers.")
@click.option("--key", type=PATH, metavar="PEM", help="Its key.")
@models_option
@profile_option
def serve(
    root: Path | None,
    demo: bool,
    host: str,
    port: int,
    names: tuple[str, ...],
    public_url: str | None,
    cert: Path | None,
    key: Path | None,
    models: Path | None,
    profile: str | None,
) -> None:
    """Run the console of SITE, a folder that is made if it is new."""
    from facevote_console.serving import Address, Server  # the web framework is slow to import

    if demo == bool(root):
        raise click.UsageError("name a SITE, or pass --demo, but not both")
    if key and not cert:
        raise click.UsageError("--key needs --cert")
    address = Address(host, port, names, cert, key, public_url)
    if not root:
        from facevote_console.demo.running import run_demo

        return run_demo(address, models, profile, say)
    with (
        closing(open_site(root, models, profile)) as site,
        closing(Server(site, address)) as server,
    ):
        url = server.address.for_links
        with site.db.write():
            site.db.set_fact("url", url)
        say(f"The console is at {url}")
        if public_url:
            say(f"It listens for the proxy at {server.address.url(host)}")
        if not accounts.has_owner(site):
            secret = accounts.recover(site, TERMINAL, None)
            say(
                "Set the first owner's password with this link. It works once:",
                f"{url}/welcome/{secret}",
            )
        if address.is_secure and not cert:
            say(
                "Your browser will ask about the console's own certificate. Its SHA-256 is",
                fingerprint(site.folder.certificate),
            )
        server.run()
