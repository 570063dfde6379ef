"""The console's delays and its size, through its API and pages, with the deep profile.

python -m benchmarks.console [delays scale keys]
"""

import os
import random
import shutil
import sys
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import partial
from statistics import median

import msgspec
import numpy as np

from benchmarks.data import DATA, NETWORKS, ROOT
from benchmarks.harness import people

sys.path.append(str(ROOT / "tests"))
os.environ |= {"FACEVOTE_MODELS": str(NETWORKS), "GPIOZERO_PIN_FACTORY": "mock"}

from consoles import Cable, Console, frames, photo
from crowds import megabytes
from doors import broker
from facevote.media.pictures import encode
from facevote.media.videos import read_frames
from facevote_access.protocol import Logged, Status, digest
from facevote_console.access import groups
from facevote_console.changes.people import PERSON_ADDED
from facevote_console.db.tables.access import ADMISSIONS, MEMBERSHIPS
from facevote_console.db.tables.faces import PHOTOS, THUMBNAILS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.doors import doors
from facevote_console.faces.looking import nobody, profile_for
from facevote_console.site.core import TERMINAL, Site
from facevote_console.sync import door_service
from facevote_device.state.folder import Pairing
from facevote_device.sync.console_client import ConsoleClient, LinkError
from facevote_trainer.photos.cache import look_once, suffix
from facevote_trainer.photos.collection import collect
from facevote_trainer.photos.review import stack
from facevote_trainer.photos.shots import Shot
from readers import Keyboard, Peripheral
from support import free_port, run, wait_until

DOOR_COUNT, PEOPLE_COUNT, EVENT_COUNT = 50, 10_000, 1_000_000
RELAY_SPY = """
import sys, time
if "door" in sys.orig_argv:
    from gpiozero.pins.mock import MockPin
    change, told = MockPin._change_state, open("{}", "a", buffering=1)
    MockPin._change_state = lambda pin, on: (
        change(pin, on) and on and print(time.monotonic(), file=told)
    )
"""


def fresh(name):
    shutil.rmtree(folder := ROOT / "build" / name, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def seconds_until(condition):
    began = time.monotonic()
    wait_until(condition, 900)
    return time.monotonic() - began


def show(title, times):
    print(
        f"{title:52} median {median(times):5.2f} s, {min(times):.2f} to {max(times):.2f}",
        flush=True,
    )


def delays():
    """A real door process, on a camera with the newcomer standing before it."""
    work = fresh("console-delays")
    run("import", work / "site", "--photos", people() / "enrol")
    settings = "[recognition]\nrequire_spoof_check = false\n"  # the visitors are drawn
    with (
        Console(work / "site", profile="deep") as console,
        closing(Cable(console.port)) as cable,
        console.pair(work / "door", url=cable.url, settings=settings) as door,
    ):
        admitted, refused, back = [], [], []
        for turn, person in enumerate((5, 6, 7, 8, 12)):
            door.sync()
            if turn % 2 == 0:
                time.sleep(17)  # the workers have stopped, three times of five
            id = console.add(name := f"Newcomer {turn}")
            door.camera.showing, count = frames(person), len(door.events("granted"))
            began = time.monotonic()
            console.upload(id, photo(person, 1))
            wait_until(lambda count=count: door.events("granted")[count:])
            admitted.append(time.monotonic() - began)
            assert door.events("granted")[-1]["person"] == name
            door.camera.showing, door.left_at = frames(None), time.monotonic()

            console.call("PATCH", "settings", {"risk": 0.001 - (turn + 1) * 1e-6})
            time.sleep(0.8)  # the training is under way
            count, began = len(door.events("reloaded")), time.monotonic()
            console.change(id, revoked=True)
            wait_until(lambda count=count: door.events("reloaded")[count:])
            refused.append(time.monotonic() - began)
            assert not door.state["in_sync"]
            assert door.visit(person) == "revoked"

            door.sync()
            cable.is_cut = True
            console.change(id, ends="2099-01-01")
            time.sleep(4 + 0.8 * turn)
            cable.is_cut = False
            back.append(seconds_until(lambda: door.state["in_sync"]))
    show("From sending a photo to the grant, with 100 people", admitted)
    show("From a revocation to the door, during a training", refused)
    show("From mending a cut link to being in sync", back)


def large_site(root):
    """Each door has a group of 200. The first has everyone too, and so have four more."""
    chance, now = np.random.default_rng(0), time.time()
    with closing(Site.open_or_make(root)) as site, site.db.write():
        db, profile = site.db, profile_for(site.tools)
        real = stack(list(collect(people() / "enrol", None, profile).people.values()))[0].astype(
            np.float32
        )
        face, mean, ending = nobody(profile).face, real.mean(0), suffix(profile)
        axes = (real - mean).reshape(len(real), -1) / np.sqrt(len(real))
        ids = [doors.add(site, TERMINAL, f"Door {n}") for n in range(DOOR_COUNT)]
        for door in ids[1:5]:
            db.insert(ADMISSIONS, door=door, grp=1)
        hours = ["Mon-Fri 07:00-19:00"]
        own = [
            groups.add(site, TERMINAL, groups.Rule(name=f"Floor {n}", doors=[x], hours=hours))
            for n, x in enumerate(ids)
        ]
        for n in range(PEOPLE_COUNT):
            id, name = f"{n:016x}", f"Person {n}"
            db.insert(
                PEOPLE,
                id=id,
                name=name,
                key=name.lower(),
                consent="synthetic",
                consented=now,
                created=now,
            )
            for group in (1, own[n % DOOR_COUNT]):
                db.insert(MEMBERSHIPS, person=id, grp=group)
            db.insert(
                PHOTOS,
                id=id,
                file=id,
                person=id,
                is_aligned=0,
                is_pending=0,
                faces=1,
                created=now,
            )
            db.insert(THUMBNAILS, photo=id, jpeg=face.thumbnail)
            code = mean + (chance.normal(size=len(real)).astype(np.float32) @ axes).reshape(
                mean.shape
            )
            made_up = replace(face, descriptor=code.astype(np.float16), flaw=None, file=id)
            (site.folder.photos / id).touch()
            look_once(site.folder.faces / (id + ending), lambda made_up=made_up: [Shot([made_up])])
            site.record(TERMINAL, PERSON_ADDED, person=id, retrain=True)
        kinds = [("visit", "granted", "face")] * 6 + [
            ("lock", "unlocked", "face"),
            ("lock", "locked", "time-up"),
        ]
        kinds += [("visit", "denied", "unknown"), ("health", "reloaded", "reload")]

        def events():
            for n in range(EVENT_COUNT):
                stamp, kind = now - (EVENT_COUNT - n) * 7, random.choice(kinds)
                when, who = (
                    datetime.fromtimestamp(stamp, UTC).isoformat(),
                    random.randrange(PEOPLE_COUNT),
                )
                yield (
                    ids[who % DOOR_COUNT],
                    n,
                    when,
                    stamp,
                    *kind,
                    f"{who:016x}" if kind[1] == "granted" else None,
                )

        columns = "door, row, time, stamp, topic, event, code, person, reason, model, replay"
        db.sqlite.execute("PRAGMA cache_size = -500000")
        db.sqlite.executemany(
            f"INSERT INTO events ({columns}) VALUES ({'?, ' * 8}'synthetic', '', 0)", events()
        )
        codes = [doors.new_code(site, TERMINAL, door).replace("-", "") for door in ids]
        return ids, [door_service.pair(site, code, "the benchmark").secret for code in codes]


def simulated_door(url, secret, done):
    """It speaks the protocol, takes every revision, and has a visitor every ten seconds or so."""
    link, has, model = ConsoleClient(Pairing(url, None, secret)), "", ""
    while not done.is_set():
        with suppress(LinkError):
            reply = link.wait(Status("live", "0.1.0", time.time(), has, model), has, None)
            if reply.revision:
                has, model = (
                    digest(reply.revision),
                    msgspec.msgpack.decode(reply.revision, type=Header).model or "",
                )
            if random.random() < 0.2:
                link.send(
                    "events",
                    [Logged(2 * EVENT_COUNT, datetime.now(UTC), "denied", "unknown", "", "")],
                )


class Header(msgspec.Struct):
    model: str | None


def scale():
    work, done = fresh("console-scale"), threading.Event()
    ids, secrets = large_site(work / "site")
    with Console(work / "site", profile="deep") as console:
        owner = console.browser()
        for secret in secrets:
            threading.Thread(
                target=simulated_door, args=[console.url, secret, done], daemon=True
            ).start()

        def in_sync():
            time.sleep(0.05)
            return all(each["in_sync"] for each in console.get("doors"))

        def revoke():
            console.change(f"{random.randrange(PEOPLE_COUNT):016x}", revoked=True)

        took = seconds_until(in_sync)
        print(f"Training {PEOPLE_COUNT:,} people, and {DOOR_COUNT} doors' models: {took:.0f} s")
        print(f"  at most {megabytes(console.child.pid, 'VmHWM'):.0f} MB")
        time.sleep(17)  # until the worker has stopped
        someone, day = f"{77:016x}", f"{datetime.now(UTC):%Y-%m-%d}"
        pages = [
            "/",
            "/people",
            "/people?q=son+99",
            "/people?only=faceless",
            f"/people/{someone}",
            "/review",
            "/access",
        ]
        pages += [
            "/access?person=Person+77",
            "/access/1",
            "/doors",
            f"/doors/{ids[0]}",
            "/settings",
            "/history",
        ]
        pages += [
            f"/history?{x}"
            for x in (
                "show=denied",
                "show=alarm",
                "show=changes",
                "person=Person+77",
                f"door={ids[9]}",
                f"since={day}",
                "show=denied&code=spoof",
            )
        ]
        paths = [
            "people",
            "people?offset=9000",
            "doors",
            "events",
            f"events?person={someone}",
            "events?event=granted&code=spoof",
            f"events?door={ids[3]}&event=alarm",
        ]
        jobs = {path: lambda path=path: owner.page(path) for path in pages}
        jobs |= {f"/api/{x}": lambda x=x: console.api.get(x).raise_for_status() for x in paths}
        jobs["PATCH /api/people"] = revoke
        jobs["POST /api/people"] = lambda: console.add(f"New {random.random()}")
        times, memory = {name: [] for name in jobs}, []
        for _ in range(20):
            for name in random.sample(list(jobs), len(jobs)):
                began = time.perf_counter()
                jobs[name]()
                times[name].append(1000 * (time.perf_counter() - began))
            memory.append(megabytes(console.child.pid))
        times["All"] = [x for each in times.values() for x in each]
        for name, each in times.items():
            middle, high = np.percentile(each, (50, 95))
            print(f"  {name[:50]:50} median {middle:4.0f} ms, 95th percentile {high:4.0f}")
        print(f"At most {max(memory):.0f} MB when not training")
        show(
            f"From a revocation to all {DOOR_COUNT} doors",
            [revoke() or seconds_until(in_sync) for _ in range(5)],
        )
        done.set()
    shutil.rmtree(work)


def keys():
    """One paired door with everything on. 100 of its people have faces, and all have keys."""
    work, port = fresh("console-keys"), free_port()
    run("import", work / "site", "--photos", people() / "enrol")
    (work / "sitecustomize.py").write_text(RELAY_SPY.format(work / "relay"))
    with (
        Console(work / "site", profile="deep") as console,
        broker(work, port),
        closing(Keyboard(work / "pad", "keypad")) as pad,
        closing(Keyboard(work / "cards", "cards")) as cards,
        closing(Peripheral(work / "bus")) as osdp,
    ):
        someone = console.add("Someone", 12)
        pin = console.call("POST", f"people/{someone}/pin", {})["pin"]
        console.call("POST", f"people/{someone}/cards", {"number": "1234567"})
        console.call("POST", "passes", {"name": "Guest", "ends": f"{date.today() + timedelta(9)}"})
        settings = '[lock]\npin = 17\nunlocks_on = "high"\nseconds = 0.1\n'
        settings += f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\ntls = false\ndoor = "a"\n'
        settings += pad.settings + cards.settings + osdp.settings
        usual_path = os.environ.get("PYTHONPATH", "")
        os.environ["PYTHONPATH"] = f"{work}{os.pathsep}{usual_path}".rstrip(os.pathsep)
        with console.pair(work / "door", settings=settings) as door:
            clip = [encode(x.pixels) for x in read_frames(DATA.parent / "cases/door/arrival.mp4")]
            door.sync().camera.showing = clip
            wait_until(lambda: door.events("denied", "granted"))
            print(f"The door, with 100 people: at most {megabytes(door.child.pid, 'VmHWM'):.0f} MB")
            for risk in (0.0009, 0.0008, 0.0007):
                console.call("PATCH", "settings", {"risk": risk})
                door.sync()
            print(f"  and after 3 new models: at most {megabytes(door.child.pid, 'VmHWM'):.0f} MB")
            with closing(Site(console.root)) as site, site.db.write():
                for n in range(PEOPLE_COUNT - 101):
                    site.db.insert(PEOPLE, id=(id := f"{n:016x}"), name=id, key=id, created=0)
                    site.db.insert(MEMBERSHIPS, person=id, grp=1)
                    for kind in ("pin", "card"):
                        key = os.urandom(12).hex()
                        site.db.insert(KEYS, id=key, digest=key, kind=kind, person=id, created=0)
                site.advance()
            door.sync()
            print(f"  and with {PEOPLE_COUNT:,} people's keys: {megabytes(door.child.pid):.0f} MB")
            for title, begin, last in (
                ("USB keypad", partial(pad.type, pin), partial(pad.type, "#")),
                ("USB card", int, partial(cards.type, "1234567#")),  # a pause would end it too
                ("OSDP keypad", partial(osdp.type, pin), partial(osdp.type, "#")),
                ("OSDP card", int, partial(osdp.swipe, "1234567")),
            ):
                times = []
                for _ in range(40):
                    time.sleep(random.uniform(0.15, 0.25))
                    begin()
                    time.sleep(random.uniform(0.15, 0.2))  # a quick finger, before the last key
                    count, began = len((work / "relay").read_text().split()), time.monotonic()
                    last()
                    moved = wait_until(
                        lambda count=count: (work / "relay").read_text().split()[count:]
                    )
                    times.append(1000 * (float(moved[0]) - began))
                print(f"  {title}: median {median(times):.0f} ms, at most {max(times):.0f}")
        os.environ["PYTHONPATH"] = usual_path


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("delays", "scale", "keys"):
        {"delays": delays, "scale": scale, "keys": keys}[chosen]()
