"""An office with a door in this process, and wardens who use the roll call's page."""

from bs4 import BeautifulSoup

from consoles import Form
from in_process_door import InProcessDoor


class Office:
    def __init__(self, console, folder):
        self.console, self.ids = console, {}
        self.door = InProcessDoor(console, folder / "front")
        self.warden = Warden(console.owner())

    def id(self, name):
        if name not in self.ids:
            self.ids[name] = self.console.add(name)
        return self.ids[name]

    def comes(self, *names, way_out=False, **more):
        """Let them through, a second after whatever came before."""
        self.console.time.advance(seconds=1)
        for name in names:
            self.door.saw("granted", "pin", self.id(name), way_out=way_out, **more)

    def leaves(self, *names, **more):
        self.comes(*names, way_out=True, **more)

    def guest_comes(self, name):
        id = self.console.call("POST", "passes", {"name": name, "ends": "2030-02-01"})["id"]
        self.door.saw("granted", "pass", id, person=name)
        return id

    def listed(self):
        """Return each name on the list, and whether they are accounted for."""
        items = self.console.call("GET", "roll-call")["items"]
        return {each["name"]: each["accounted_for"] for each in items}


class Warden:
    def __init__(self, browser):
        self.browser = browser

    def begin(self):
        return self.browser.do("/roll-call/begin")

    def button(self, label, name, path="/roll-call"):
        """Return the form of one row's button, as the page has it now."""
        page = BeautifulSoup(self.browser.page(path), "html.parser")
        (button,) = (x for x in page.select("#names button") if x.text == f"{label} {name}")
        return Form(self.browser, button.find_parent("form"))

    def tick(self, *names):
        for name in names:
            self.button("Safe", name).save()

    def add(self, name, state="missing"):
        return self.browser.form("/roll-call", "/roll-call/add").send(name=name, **{"as": state})

    def end(self):
        return self.browser.form("/roll-call", "/roll-call/end").save()
