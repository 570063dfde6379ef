"""Files made under sudo belong to the person who typed it."""

import os
from pathlib import Path


def hand_back(path: Path) -> None:
    if "SUDO_UID" in os.environ and os.geteuid() == 0:
        os.chown(path, int(os.environ["SUDO_UID"]), int(os.environ["SUDO_GID"]))
