"""Opening the finder and the spoof check that a model carries."""

from functools import lru_cache

from facevote.faces.alignment import Finder
from facevote.faces.haar import HaarFinder
from facevote.faces.spoof import SpoofCheck
from facevote.faces.yunet import YunetFinder
from facevote_models.schema import Metadata

# Every deep model carries the same small networks, so a door's next one shares them.
_shared_finder = lru_cache(maxsize=2)(YunetFinder)
_shared_spoof_check = lru_cache(maxsize=2)(SpoofCheck)


def open_finder(metadata: Metadata, threads: int) -> Finder:
    if metadata.profile == "classic":
        return HaarFinder(metadata.detector)
    return _shared_finder(metadata.detector, metadata.searcher, threads)


def open_spoof_check(metadata: Metadata, threads: int) -> SpoofCheck | None:
    network = metadata.spoof_check
    return _shared_spoof_check(network, threads) if network else None
