"""Running the demo."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from facevote_console.auth import links
from facevote_console.demo.made_up_site import make_up
from facevote_console.demo.phone import Phone
from facevote_console.demo.simulated_doors import SimulatedDoors
from facevote_console.serving import ANY_ADDRESS, Address, Server
from facevote_console.site import preferences
from facevote_console.site.core import TERMINAL, Site
from facevote_trainer.profiles.download import are_at_hand


def run_demo(
    address: Address, models: Path | None, profile: str | None, say: Callable[..., None]
) -> None:
    """Serve a made-up site until a signal comes, and then delete it."""
    profile = profile or ("deep" if models or are_at_hand() else "classic")
    with (
        tempfile.TemporaryDirectory(prefix="facevote-demo-") as scratch,
        closing(Site.open_or_make(Path(scratch, "site"), models)) as site,
        closing(Server(site, address)) as server,
    ):
        say(
            f"Making up a site, with the {profile} profile.",
            "Faces: ORL, from AT&T Laboratories Cambridge.",
        )
        preferences.change(site, TERMINAL, profile=profile, snapshots=True)
        secret = links.make_link(site, "demo", make_up(site))
        inside = server.address.url("localhost" if address.host in ANY_ADDRESS else address.host)
        url = server.address.for_links
        site.db.set_fact("url", url)
        with (
            closing(Phone(site, url)) as phone,
            closing(SimulatedDoors(site, inside, Path(scratch))) as doors,
        ):
            say(
                "The names, the history, the cameras and the locks are simulated. So is each turn "
                "of a head, which is rendered from a still photo. The recognition, the rules and "
                "the doors' program are real. All of it is deleted when you stop it.",
                "Open this link:",
                f"{url}/demo/{secret}",
            )
            server.run(doors, phone.alerts)
