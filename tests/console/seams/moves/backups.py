"""Backing up and restoring."""

import shutil
from copy import deepcopy

from hypothesis import strategies as st
from hypothesis.stateful import rule

from console.seams.restored_model import after_a_restore
from console.seams.two_doors import TwoDoors, pick, picks
from facevote_console.backup import backups


class BackupMoves(TwoDoors):
    @rule()
    def back_up(self):
        path = self.folder / f"{next(self.numbers)}.zip"
        path.write_bytes(self.console.api.post("backup").content)
        self.backups.append((path, deepcopy(self.model), list(self.doors)))

    @rule(which=picks, is_lost=st.booleans())
    def restore(self, which, is_lost):
        """If the site is lost, only its doors can tell what has changed since the backup."""
        path, earlier, devices = pick(self.backups, which)
        is_lost &= devices == self.doors and not any(door.is_cut_off for door in devices)
        self.console.close()
        if is_lost:
            shutil.rmtree(self.console.root)
            self.backups, self.replaced = [(path, earlier, devices)], []
        backups.restore(path, self.console.root, self.console.clock)
        self.console.start()
        self.browser = self.console.owner()
        for door in self.doors:
            door.sync()
        self.owes_memory = {door.id for door in self.doors if door.is_cut_off}
        self.model = after_a_restore(self.console, self.model, earlier, is_lost)
