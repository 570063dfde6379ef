"""A real console and real paired doors, each a process of its own on loopback."""

import html
import itertools
import json
import re
import socket
import sqlite3
import subprocess
import threading
import time
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from bs4 import BeautifulSoup
from msgspec.structs import replace

from doors import TURN, frames_of, lock_settings
from facevote.media.pictures import encode
from facevote_access.protocol import Logged, Status
from facevote_access.stand_ins import with_stand_in, with_stand_ins
from facevote_device.state.folder import DoorState
from facevote_device.state.revision import ConsoleRules
from facevote_device.sync.console_client import ConsoleClient
from facevote_device.sync.syncing import Syncer
from facevote_trainer.photos.orl import read_orl
from support import FACEVOTE, free_port, is_listening, run, wait_until

PASSWORD = "seven brown doors"
ADA, BEN, CARL, STRANGER = 12, 5, 6, 27  # ORL's numbers


def photo(person, number=1):
    return encode(read_orl(person, number), ".png")


class Process:
    """Started again and again with the same arguments. Its output is kept."""

    def __init__(self, output, *arguments, program=FACEVOTE):
        self.output, self.arguments, self.child = output, arguments, None
        self.program = program

    def run(self, *arguments):
        """The output of another command of the same release."""
        if self.program is FACEVOTE:
            return run(*arguments).stdout.strip()
        return subprocess.check_output([*self.program, *map(str, arguments)], text=True).strip()

    def launch(self):
        with self.output.open("ab") as file:
            command = [*self.program, *map(str, self.arguments)]
            self.child = subprocess.Popen(command, stdout=file, stderr=file)

    def kill(self):
        self.child.kill()
        self.child.wait()

    def stop(self):
        self.child.terminate()
        self.child.wait(20)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
        assert "Traceback" not in self.output.read_text(), self.output.read_text()


class Api:
    """What a test can do with any console."""

    transport = None

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        options = {"timeout": 60, "verify": False, "trust_env": False, "transport": self.transport}
        return httpx.Client(base_url=f"{self.url}/api/", headers=headers, **options)

    def call(self, method, path, body=None, **options):
        response = self.api.request(method, path, json=body, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def get(self, path, **query):
        answer = self.call("GET", path, params=query)
        return answer.get("items", answer)

    def add(self, name, person=None, photos=range(1, 6), **more):
        id = self.call("POST", "people", {"name": name, "consent": True, **more})["id"]
        for number in photos if person else ():
            self.upload(id, photo(person, number))
        return id

    def upload(self, id, data, name="photo.png"):
        return self.call("POST", f"people/{id}/photos", files={"file": (name, data)})

    def change(self, id, **changes):
        return self.call("PATCH", f"people/{id}", changes)

    def browser(self, link=None):
        """Signed in, as the first owner or through a password link."""
        browser = Browser(self.url, self.transport)
        response = browser.submit(link or self.link(), name="Olga", password=PASSWORD)
        assert response.status_code == 303, response.text
        return browser

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.root / "site.sqlite", 20)) as db, db:
            return db.execute(statement, values).fetchall()


class Console(Api, Process):
    def __init__(
        self, root, *options, profile="classic", port=None, scheme="http", program=FACEVOTE
    ):
        self.root, self.port = root, port or free_port()
        self.url = f"{scheme}://127.0.0.1:{self.port}"
        arguments = "serve", root, "--port", self.port, "--profile", profile, *options
        super().__init__(root.with_name(f"{root.name}.out"), *arguments, program=program)
        self.api = self.client(self.run("token", root))

    def start(self):
        self.launch()
        wait_until(lambda: self.child.poll() is not None or is_listening(self.port))
        assert self.child.poll() is None, self.output.read_text()
        self.get("doors")
        return self

    def pair(self, folder, name="Front door", url=None, settings=None, program=FACEVOTE):
        made = self.call("POST", "doors", {"name": name})
        Process(None, program=program).run("pair", url or self.url, made["code"], "--into", folder)
        return PairedDoor(self, made["id"], folder, settings, program)

    def link(self, *account):
        return self.run("recover", self.root, *account)


class Browser(httpx.Client):
    """One with no JavaScript."""

    def __init__(self, url, transport=None):
        super().__init__(
            base_url=url, timeout=60, verify=False, trust_env=False, transport=transport
        )
        self.get("/sign-in")

    def submit(self, path, *, files=None, **fields):
        token = next(value for name, value in self.cookies.items() if name.endswith("-form"))
        return self.post(path, data={"_csrf_token": token, **fields}, files=files)

    def form(self, path, action=None):
        """Open a page, and return its form that goes to `action`, or else to the page itself."""
        page = BeautifulSoup(self.page(path), "html.parser")
        return Form(self, page.find("form", method="post", action=action or path))

    def do(self, path, **fields):
        """The page that follows a form."""
        response = self.submit(path, **fields)
        assert response.status_code == 303, response.text
        return self.page(response.headers["location"])

    def page(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return response.text


class Form:
    """A form as it was shown. It can be sent late, and more than once."""

    def __init__(self, browser, element):
        self.browser, self.action, self.fields = browser, element["action"], {}
        for field in element.select("input[name], select[name], button[name]:only-of-type"):
            if field.name == "select":
                option = field.select_one("option[selected]") or field.option
                self.fields[field["name"]] = [option.get("value", option.text)]
            elif field.get("type") in ("checkbox", "radio"):
                if field.has_attr("checked"):
                    self.fields.setdefault(field["name"], []).append(field.get("value", "on"))
            elif field.get("type") != "file":
                self.fields.setdefault(field["name"], []).append(field.get("value", ""))

    def send(self, files=None, **typed):
        """An empty list unticks a box."""
        return self.browser.post(self.action, data=self.fields | typed, files=files)

    def save(self, **typed):
        """Send it, and return the page that follows."""
        response = self.send(**typed)
        assert response.status_code == 303, words_on(response.text)
        return self.browser.page(response.headers["location"])


def words_on(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", page)).split())


def secret_on(page):
    return re.search(r'data-copy="(.*?)"', page)[1]


@cache
def frames(person, turns=False):
    step = (TURN, person) if person else (TURN,)
    return [encode(frame) for frame in frames_of(step, turns=turns)]


class Camera(ThreadingHTTPServer):
    """MJPEG over HTTP, of whichever JPEGs the test puts in `showing`."""

    def __init__(self):
        self.showing, self.fps = frames(None), 15
        super().__init__(("127.0.0.1", 0), Streamer)
        self.url = f"http://127.0.0.1:{self.server_port}/door.mjpg"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.showing = None
        self.shutdown()
        self.server_close()


class Streamer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        with suppress(OSError):
            for number in itertools.count():
                if not (showing := self.server.showing):
                    return
                jpeg = showing[number % len(showing)]
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(1 / self.server.fps)

    def log_message(self, *_):
        pass


class DoorProcess(Process):
    def __init__(self, folder, settings=None, program=FACEVOTE):
        self.folder, self.camera = folder, Camera()
        self.model, self.config = folder / "model.onnx", folder / "door.toml"
        wiring = (
            lock_settings() + "[console]\nremote_unlock = true\n" if settings is None else settings
        )
        self.config.write_text(f'{wiring}[log]\npath = "door.sqlite"\n')
        arguments = self.model, "--config", self.config, "--source", self.camera.url, "--json"
        super().__init__(
            folder.with_name(f"{folder.name}.out"), "door", *arguments, program=program
        )

    def start(self):
        count = len(self.events("started"))
        self.launch()
        wait_until(lambda: self.child.poll() is not None or self.events("started")[count:])
        assert self.child.poll() is None, self.output.read_text()
        return self

    def __exit__(self, *error):
        self.camera.close()
        super().__exit__(*error)

    def events(self, *kinds):
        text = self.output.read_text() if self.output.exists() else ""
        printed = [json.loads(x) for x in text.split("\n")[:-1] if x.startswith("{")]
        return [each for each in printed if each["event"] in kinds]

    def visit(self, person):
        """The name that is let in, or the refusal's code."""
        time.sleep(max(0, getattr(self, "left_at", 0) + 2.2 - time.monotonic()))
        count = len(self.events("granted", "denied"))
        self.camera.showing = frames(person)
        event = wait_until(lambda: self.events("granted", "denied")[count:])[0]
        self.camera.showing, self.left_at = frames(None), time.monotonic()
        return event["person"] if event["event"] == "granted" else event["code"]

    def after(self, action, *arguments):
        """The name that is let in and by what, or the refusal's code."""
        count = len(self.events("granted", "denied"))
        action(*arguments)
        event = wait_until(lambda: self.events("granted", "denied")[count:])[0]
        return (event["person"], event["code"]) if event["event"] == "granted" else event["code"]

    def logged(self):
        with closing(sqlite3.connect(self.folder / "door.sqlite", 20)) as db:
            return db.execute("SELECT time, event, code FROM events ORDER BY id").fetchall()


class PairedDoor(DoorProcess):
    def __init__(self, console, id, folder, settings=None, program=FACEVOTE):
        super().__init__(folder, settings, program)
        self.console, self.id = console, id

    @property
    def state(self):
        return self.console.get(f"doors/{self.id}")

    def sync(self):
        wait_until(lambda: (state := self.state)["in_sync"] and state["online"], 60, 0.05)
        return self


class ScriptedDoor:
    """A paired door's real link, over which the test says how the door is and what it saw."""

    def __init__(self, console, folder, name="Front door"):
        made = console.call("POST", "doors", {"name": name})
        run("pair", console.url, made["code"], "--into", folder)
        self.id, self.config, self._rows = made["id"], folder / "door.toml", itertools.count(1)
        state = DoorState(self.config)
        self.site = ConsoleRules(state)
        self.syncer = Syncer(ConsoleClient(state.pairing()), state, self.site)

    def poll(self, **facts):
        """Takes in the latest revision, and confirms it."""
        usual = {"has_lock": True, "needs_turn": True}
        status = Status("live", "0.2.0", time.time(), **usual | facts)
        self.syncer.poll(status, hold=False)
        self.syncer.client.wait(
            replace(with_stand_ins(status), revision=self.syncer.digest), "", None, hold=False
        )

    def saw(self, event, code, person_id=None, times=1, ago=timedelta(), **more):
        when, person = datetime.now(UTC) - ago, person_id and "a member"
        logged = Logged(0, when, event, code, code, "", person=person, person_id=person_id, **more)
        events = [replace(with_stand_in(logged), row=next(self._rows)) for _ in range(times)]
        self.syncer.client.send("events", events)


class Cable:
    """Between a door and its console. While it is cut, bytes vanish and nothing is closed."""

    def __init__(self, port):
        self.is_cut = self.loses_answers = False
        self.delay = 0  # seconds, for answers
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                try:
                    far = socket.create_connection(("127.0.0.1", self._port))
                except OSError:
                    near.close()
                    continue
                for ends in ((near, far, False), (far, near, True)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, target, is_answer):
        is_dead = False
        with suppress(OSError), source:
            while data := source.recv(65536):
                is_dead |= self.is_cut or (is_answer and self.loses_answers)
                time.sleep(self.delay * is_answer)
                if not is_dead:
                    target.sendall(data)
            if not is_dead:
                target.shutdown(socket.SHUT_RDWR)


def traces(folder, *needles):
    """The files under a folder that hold any of these."""
    found = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            data = path.read_bytes() if path.is_file() else b""
            found += [path.name] * any(needle in data for needle in needles)
    return found
