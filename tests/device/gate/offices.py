"""A console with one member and a front door that may stand open."""

from in_process import InProcessConsole
from standing_doors import StandingDoor

WEEKDAYS = ["Mon-Fri 08:00-18:00"]


class Office:
    def __init__(self, folder):
        self.console = InProcessConsole(folder / "site")
        self.ada = self.console.add("Ada", 12)
        self.pin = self.console.call("POST", f"people/{self.ada}/pin", {})["pin"]
        self.door = StandingDoor(self.console, folder / "front")
        self.set(may_stand_open=True)

    def close(self):
        self.door.close()
        self.console.close()

    def set(self, **fields):
        self.console.call("PATCH", f"doors/{self.door.id}", fields)
        return self.door.sync()

    def open_by_hours(self, **fields):
        assert self.set(unlock_hours=WEEKDAYS, first_person_in=False, **fields).is_unlocked
        return self.door

    def lock_now(self):
        self.console.call("POST", f"doors/{self.door.id}/lock")
        return self.door.sync()

    def edit_settings(self, old, new):
        self.door.config.write_text(self.door.config.read_text().replace(old, new))
        return self.door.reload()
