"""TRANSITIONAL: this goes once tests/console imports from `scene_file`."""

from facevote_device.app.scene_file import stored_scene

__all__ = ["stored_scene"]
