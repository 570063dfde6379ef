"""Who owns a file that was made under sudo."""

import os
from pathlib import Path


def hand_back(path: Path) -> None:
    """Give a file to the person who typed the command."""
    if "SUDO_UID" in os.environ and os.geteuid() == 0:
        os.chown(path, int(os.environ["SUDO_UID"]), int(os.environ["SUDO_GID"]))


def share_with_folder(path: Path) -> None:
    """Give a file to the owner of its folder, who is the door's own user."""
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        folder = path.parent.stat()
        os.chown(path, folder.st_uid, folder.st_gid, follow_symlinks=False)
