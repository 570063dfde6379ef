"""Getting the pretrained networks: from a folder, or fetched once into the user's cache."""

import logging
import sys
from pathlib import Path

from facevote_models.errors import FacevoteError
from facevote_models.networks import (
    BACKBONE,
    DETECTOR,
    SPOOF_CHECK,
    Network,
    at_hand,
    cache_folder,
    named_folder,
)
from facevote_models.private import StrPath

WAYS_ON = "Put the networks in a folder and pass --models DIR, or use --profile classic."


def read_network(network: Network, folder: StrPath | None = None) -> bytes:
    folder = named_folder(folder)
    path = Path(folder, network.file) if folder else _fetch(network)
    if not path.is_file():
        raise FacevoteError(f"{path} is missing; it comes from {network.url}. {WAYS_ON}")
    data = path.read_bytes()
    if not network.matches(data):
        raise FacevoteError(f"{path} has the wrong SHA-256; get it from {network.url}. {WAYS_ON}")
    return data


def are_at_hand() -> bool:
    """Whether the deep profile needs no download."""
    return all(map(at_hand, (DETECTOR, BACKBONE, SPOOF_CHECK)))


def _fetch(network: Network) -> Path:
    import pooch  # slow to import, and needed only here

    folder = cache_folder()
    if not (folder / network.file).exists():
        logging.getLogger(__name__).info("Fetching %s", network.file)
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=20)
    try:
        digest = f"sha256:{network.sha256}"
        return Path(pooch.retrieve(network.url, digest, network.file, folder, None, downloader))
    except ValueError:
        problem = "what arrived has the wrong SHA-256"
    except OSError as error:
        problem = error.strerror if isinstance(error.strerror, str) else type(error).__name__
    raise FacevoteError(f"cannot fetch {network.url}: {problem}. {WAYS_ON}")
