"""The first console builds a site that uses every feature, and says what it holds."""

import io
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlsplit

from msgspec import msgpack

from consoles import ADA, BEN, CARL, PASSWORD, STRANGER, Browser, Console, photo, secret_on
from facevote.media.pictures import encode
from released.peers import ProtocolDoor
from support import portrait, wait_until

ACCOUNTS = {"Olga": "owner", "Mona": "manager", "Vic": "viewer"}
FORMER_NAME, NAME = "Ada Quillfeather", "Ada Marchbanks"
YEAR = date.today().year + 2  # of the holidays, and of the questions about access
# A holiday, and then a whole week by day and by night, so that every rule decides one of them.
MOMENTS = [f"{YEAR}-12-{day}T10:00" for day in (24, 25, 26)] + [
    f"{YEAR}-03-0{day}T{hour}" for day in range(1, 8) for hour in ("02:00", "10:00")
]
OLD_RULES = """
[groups.weekend]
hours = ["Sat-Sun 09:00-17:00"]
members = ["Ivo Imported"]
"""
# Run by the release: the log of a door with no console, which knows people only by name.
WRITE_LOG = """
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from facevote_device.config.settings import Log
from facevote_device.events import Event, Record
from facevote_device.log.writer import LogWriter

with closing(LogWriter(Path(sys.argv[1]), Log(), lambda: datetime.now(UTC), print)) as log:
    for name in (sys.argv[2], "Ivo Imported", "Long Gone"):
        when = datetime.now(UTC) - timedelta(days=3)
        log.put(Record(Event("granted", "face", "match", name), when, ""))
"""


def build_site(folder, program, receiver, recognizer):
    with Console(folder / "site", program=program) as console:
        site = FullSite(console, receiver)
        site.add_accounts()
        site.add_doors()
        site.add_people()
        site.add_rules()
        site.add_keys()
        site.add_passes()
        site.import_files()
        site.add_events(recognizer)
        site.review_visits()
        site.change_what_doors_have()
        site.record()
    return site


def row_counts(root):
    with closing(sqlite3.connect(root / "site.sqlite", 20)) as db:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        tables = [name for (name,) in db.execute(query)]
        return {x: db.execute(f'SELECT count(*) FROM "{x}"').fetchone()[0] for x in tables}


def exported(console, person):
    """Return the files in someone's export, by name."""
    response = console.api.get(f"people/{person}/export")
    assert response.is_success, response.text
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def link_on(page):
    return urlsplit(secret_on(page)).path


class FullSite:
    """The steps that build the site, and what tests need of it afterwards.

    `said` has the answer to each GET, `revisions` what each door was offered, and `rows` the
    size of each table. The rest are ids and secrets, by name.
    """

    def __init__(self, console, receiver):
        self._console, self._owner = console, console.browser()
        self.root, self.receiver = console.root, receiver
        self.backup = console.root.with_name("backup.zip")
        self.people, self.doors, self.passes = {}, {}, {}
        self.tokens, self.cookies, self.links = {}, {}, {}
        self.said, self.revisions, self.rows, self.export = {}, {}, {}, {}
        self.pairing_code = self.webhook_secret = self.withdrawn_token = None

    def _id(self, table, name):
        return self._console.sql(f"SELECT id FROM {table} WHERE name = ?", name)[0][0]

    def _last(self, table):
        return self._console.sql(f"SELECT id FROM {table} ORDER BY rowid DESC")[0][0]

    def _give_photos(self, path, person, numbers, browser=None, **fields):
        files = [("file", (f"{number}.png", photo(person, number))) for number in numbers]
        response = (browser or self._owner).submit(path, files=files, **fields)
        assert response.status_code in (200, 303), response.text

    def add_accounts(self):
        console, owner = self._console, self._owner
        settings = {"timezone": "Europe/Berlin", "risk": 0.002, "days": 400, "snapshot_days": 21}
        console.call("PATCH", "settings", settings | {"snapshots": True})
        self.cookies["Olga"] = dict(owner.cookies)
        for name in ("Mona", "Vic"):
            link = secret_on(owner.do("/settings/accounts", name=name, role="viewer"))
            self.cookies[name] = dict(console.browser(link).cookies)
        owner.do(f"/settings/accounts/{self._id('accounts', 'Mona')}", role="manager")
        for name in ("Pia", "Gus"):
            owner.do("/settings/accounts", name=name, role="manager")
        owner.do(f"/settings/accounts/{self._id('accounts', 'Gus')}", do="remove")
        page = owner.do(f"/settings/accounts/{self._id('accounts', 'Pia')}", do="link")
        self.links["password"] = link_on(page)
        assert Browser(console.url).submit("/sign-in", name="Eve", password=PASSWORD).is_error

        for role in ACCOUNTS.values():
            self.tokens[role] = secret_on(owner.do("/settings/tokens", name=f"A {role}", role=role))
        self.withdrawn_token = secret_on(owner.do("/settings/tokens", name="Old", role="owner"))
        owner.do(f"/settings/tokens/{self._id('tokens', 'Old')}/delete")

        owner.do("/settings/webhooks", url=self.receiver.url, topics="health")
        owner.do(f"/settings/webhooks/{self._last('webhooks')}", remove="1")
        page = owner.do("/settings/webhooks", url=self.receiver.url, topics=["visit", "alarm"])
        self.webhook_secret = secret_on(page)

    def add_doors(self):
        console, owner = self._console, self._owner
        for name in ("Front", "Store", "Shed"):
            made = console.call("POST", "doors", {"name": name})
            self.doors[name] = ProtocolDoor(made["id"]).pair(console, made["code"])
        made = console.call("POST", "doors", {"name": "Waiting"})
        self.doors["Waiting"], self.pairing_code = ProtocolDoor(made["id"]), made["code"]
        console.call("DELETE", f"doors/{console.call('POST', 'doors', {'name': 'Typo'})['id']}")

        front, store = (f"doors/{self.doors[name].id}" for name in ("Front", "Store"))
        owner.do(f"/{front}", name="Front door")
        owner.do(f"/{front}/zone", left="0", top="0", right="50", bottom="50", clear="1")
        owner.do(f"/{front}/zone", left="20", top="0", right="80", bottom="90")
        modes = {"face_and_pin": ["daily 20:00-07:00"], "face_and_card": ["Sun 08:00-12:00"]}
        console.call("PATCH", front, {"modes": modes, "infrared_with_pin": False})
        console.call("PATCH", store, {"modes": {"card_and_pin": ["always"]}})
        for is_locked_down in (True, False):
            console.call("PATCH", front, {"locked_down": is_locked_down})

    def add_people(self):
        console, owner, people = self._console, self._owner, self.people
        for key, name, face in (
            ("Ada", FORMER_NAME, ADA),
            ("Ben", "Ben {} O'Neil", BEN),
            ("Erased", "Erasmus Gonewell", CARL),
            ("Twin", "Benedikt Zoë", None),
        ):
            people[key] = console.add(name)
            if face:
                self._give_photos(f"/people/{people[key]}/photos", face, range(1, 6))
        self._give_photos(f"/people/{people['Twin']}/photos", BEN, range(6, 11))  # a finding
        console.call("DELETE", f"photos/{self._last('photos')}")
        people["Noor"] = console.add("Noor", consent=False, face=False)
        people["Late"] = console.add(
            "Lena Late", starts=f"{YEAR}-03-03", ends=f"{YEAR}-03-06T09:30"
        )
        people["Past"] = console.add("Paul Past", consent=False, face=False)
        console.change(people["Past"], ends="2020-01-31", consent=True)
        for is_revoked in (True, False):
            console.change(people["Noor"], revoked=is_revoked)

        link = link_on(owner.do("/people", name="Penny Pending", how="link", groups="1"))
        people["Penny"] = self._id("people", "Penny Pending")
        self._give_photos(link, 13, (1, 2, 3), Browser(console.url), consent="1")
        pending = console.sql("SELECT id FROM photos WHERE is_pending")
        for answer, (id,) in zip(("approve", "decline"), pending):
            owner.do(f"/people/{people['Penny']}/pending", answer=answer, photos=id)
        page = owner.do("/people", name="Ines Invited", how="link", groups="1")
        people["Ines"], self.links["enrol"] = self._id("people", "Ines Invited"), link_on(page)

    def add_rules(self):
        console, owner, people = self._console, self._owner, self.people
        front, store, shed = (self.doors[name].id for name in ("Front", "Store", "Shed"))

        def add_group(name, doors, *hours, **more):
            rule = {"name": name, "doors": doors, "hours": hours, **more}
            return console.call("POST", "groups", rule)["id"]

        office = add_group("Day", [front], "always")
        rule = {"name": "Office", "doors": [front, store, shed], "hours": ["Mon-Fri 08:00-18:00"]}
        console.call("PUT", f"groups/{office}", rule | {"rests_on_holidays": True})
        period = {"starts": f"{YEAR}-03-02", "ends": f"{YEAR}-06-30T12:00"}
        nights = add_group("Nights", [front], "Mon-Fri 22:00-06:00", "Sat 23:00-03:00", **period)
        console.call("DELETE", f"groups/{add_group('Brief', [], 'always')}")
        console.change(people["Ada"], groups=[office, nights])
        console.change(people["Noor"], groups=[nights])
        for key in ("Ada", "Noor"):
            week = {"saturday": "09:00-13:00", "sunday": "22:00-04:00"}
            owner.do("/access", owner=people[key], doors=[front], **week)
        owner.do("/holidays", name="Christmas", first=f"{YEAR}-12-24", last=f"{YEAR}-12-27")
        console.call("DELETE", f"holidays/{YEAR}-12-27")
        console.call("POST", "holidays", {"day": f"{YEAR}-05-01"})

    def add_keys(self):
        console, people = self._console, self.people
        for key in ("Ada", "Noor", "Erased"):
            console.call("POST", f"people/{people[key]}/pin", {})
        console.call("POST", f"people/{people['Ada']}/pin", {"duress": True})
        for key, number in (("Ada", "11112222"), ("Noor", "98765432"), ("Noor", "55556666")):
            card = console.call("POST", f"people/{people[key]}/cards", {"number": number})
        console.call("DELETE", f"keys/{card['id']}")

    def add_passes(self):
        now, doors = datetime.now(UTC), [self.doors[name].id for name in ("Front", "Store")]
        for name, days in {
            "Valid": -1,
            "Used": -1,
            "Withdrawn": -1,
            "Erased": -1,
            "Soon": 5,
        }.items():
            body = {"name": f"{name} guest", "doors": doors, "once": name == "Used"}
            body["starts"] = (now + timedelta(days)).isoformat()
            body["ends"] = (now + timedelta(days + 3)).isoformat()
            self.passes[name] = self._console.call("POST", "passes", body)["id"]

    def import_files(self):
        """A list of people, a folder of photos, and a lone door's rules and log."""
        owner = self._owner
        table = "name,groups,ends,consent,revoked\n"
        table += f"Csv One,Office,{YEAR}-03-04,yes,\nCsv Two,,,no,yes\n"
        owner.do("/import/table", files={"file": ("people.csv", table.encode())})
        self._give_photos(
            "/import/folder", 8, (1, 2, 3), name="Ivo Imported", consent="1", groups="1"
        )
        self._give_photos("/import/folder", 30, (1, 2), kept_out="1", consent="1")
        self.people["Ivo"] = self._id("people", "Ivo Imported")
        log = self.root.with_name("old.sqlite")
        python = self._console.program[:-2]  # less "-m facevote"
        subprocess.run([*python, "-c", WRITE_LOG, log, FORMER_NAME], check=True)
        files = {"rules": ("door.toml", OLD_RULES.encode()), "log": (log.name, log.read_bytes())}
        owner.do("/import/door", name="Old gate", files=files)

    def add_events(self, recognizer):
        console, rows = self._console, iter(range(1, 100))
        front, store, shed = (self.doors[name] for name in ("Front", "Store", "Shed"))

        def snapshot(person, number):
            (face,) = recognizer.identify(portrait(person, number))
            return encode(face.aligned)

        def log(door, event, code, key=None, **more):
            if key:
                more |= {"person": key, "person_id": self.people[key]}
            door.log(console, next(rows), event, code, **more)

        earlier = datetime.now(UTC) - timedelta(hours=2)
        for name in ("Used", "Erased"):
            guest = {"person": f"{name} guest", "person_id": self.passes[name]}
            log(front, "granted", "pass", time=earlier, **guest)
        log(front, "started", "live")
        log(front, "granted", "face", "Ada", score=0.91, snapshot=snapshot(ADA, 6))
        log(front, "granted", "face", "Erased", score=0.8, snapshot=snapshot(CARL, 6))
        log(front, "granted", "face", "Ben", score=0.7, replay=True, frame=17)
        log(front, "unlocked", "face")
        log(front, "locked", "time-up")
        log(store, "granted", "card-pin", "Noor")
        log(store, "alarm", "duress", "Ada")
        log(shed, "denied", "outside-hours", "Ada", score=0.85)
        log(shed, "exit", "exit-button", time=datetime(1970, 1, 2, tzinfo=UTC))  # an unset clock
        log(
            front,
            "fault",
            "rules-in-doubt",
            reason=f'door.toml: "{FORMER_NAME}" is not in the model',
        )
        nearest = {"nearest": FORMER_NAME, "nearest_id": self.people["Ada"], "score": 0.31}
        log(front, "denied", "unknown", snapshot=snapshot(ADA, 7), **nearest)
        log(front, "denied", "unknown", snapshot=snapshot(STRANGER, 1))
        log(front, "denied", "unknown", snapshot=snapshot(34, 1), **nearest)
        for number in (1, 2):
            log(store, "denied", "unknown", snapshot=snapshot(7, number))
        wait_until(lambda: len(self.receiver.with_code("unknown")) == 5)

    def review_visits(self):
        console, owner = self._console, self._owner
        visits = [each["id"] for each in reversed(console.get("events", code="unknown"))]
        ada, stranger, other, dismissed, _ = visits[-5:]
        owner.page("/review")  # which has the faces grouped
        wait_until(lambda: console.sql("SELECT 1 FROM snapshots WHERE face NOT NULL"), 60, 0.05)
        owner.do("/review", answer="is", visits=ada, person=FORMER_NAME)
        owner.do("/review", answer="keep out", visits=stranger)
        owner.do(f"/review/kept-out/{self._last('kept_out')}", answer="keep")
        owner.do("/review", answer="is not", visits=other, suggested=self.people["Ada"])
        owner.do("/review", answer="dismiss", visits=dismissed)
        owner.do(f"/review/answers/{self._last('answers')}/undo")
        owner.do("/review", answer="dismiss", visits=dismissed)

    def change_what_doors_have(self):
        """The doors catch up, and then miss the last changes, as doors that are cut off do."""
        console, people = self._console, self.people
        console.change(people["Ada"], name=NAME)
        console.change(people["Erased"], name="Erasmus Renamed")
        console.call("DELETE", f"people/{people['Erased']}")
        console.call("DELETE", f"doors/{self.doors['Shed'].id}")
        console.change(people["Ben"], revoked=True)
        for name in ("Front", "Store"):
            self.doors[name].sync(console)
        for command in ("unlock", "clear-pause"):
            console.call("POST", f"doors/{self.doors['Front'].id}/{command}")
        self._owner.do(f"/doors/{self.doors['Front'].id}/adopt")
        console.call("DELETE", f"passes/{self.passes['Withdrawn']}")
        self._owner.do(f"/passes/{self.passes['Erased']}", erase="1")
        console.call("PATCH", f"doors/{self.doors['Store'].id}", {"locked_down": True})
        self.receiver.status = 503  # so that the webhook is owed an event
        self.doors["Front"].log(console, 100, "alarm", "forced-open")

    def record(self):
        console = self._console
        for name in ("Front", "Store", "Shed"):
            self.revisions[name] = msgpack.decode(self.doors[name].offered(console))
        self.export = exported(console, self.people["Ada"])
        self.backup.write_bytes(console.api.post("backup").raise_for_status().content)
        console.stop()
        console.start()  # so that it says only what it has stored
        self.said = {path: console.call("GET", path) for path in self._paths()}
        console.stop()
        self.rows, self.receiver.status = row_counts(self.root), 200

    def _paths(self):
        yield from ("people", "groups", "holidays", "doors", "passes", "settings")
        yield from ("events", "changes", "events?limit=3", "events?before=9", "changes?before=9")
        yield from ("people?revoked=true", "people?revoked=false", "people?q=ben", "people?group=1")
        yield from ("people?limit=2&offset=2", "passes?limit=2&offset=1")
        yield from ("events?event=denied", "events?code=pass", "events?door=Old gate")
        yield from (f"events?person={NAME}", f"events?since={date.today()}&until={YEAR}-01-01")
        for (door,) in self._console.sql("SELECT id FROM doors"):
            yield from (f"doors/{door}", f"events?door={door}")
        for (person,) in self._console.sql("SELECT id FROM people"):
            yield from (f"people/{person}{part}" for part in ("", "/photos", "/keys"))
            yield from (f"events?person={person}", f"people/{person}/access?at={MOMENTS[-1]}")
        for key in ("Ada", "Noor", "Late", "Ivo"):
            yield from (f"people/{self.people[key]}/access?at={at}" for at in MOMENTS)
