"""Real servers on loopback that receive alerts. No test sends to any other."""

import email
import email.policy
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from aiosmtpd.controller import Controller

from facevote_console.notifications.alerts import queueing, recipients
from facevote_console.notifications.alerts.door_watch import DoorWatch
from facevote_console.notifications.alerts.outbox import Outbox
from support import free_port, process, wait_until


class Ntfy:
    """A real ntfy. Its messages outlive a restart."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        folder.mkdir()

    @contextmanager
    def running(self):
        options = {
            "listen-http": f"127.0.0.1:{self.port}",
            "base-url": self.url,
            "cache-file": self.folder / "cache.db",
            "attachment-cache-dir": self.folder / "files",
            "visitor-request-limit-burst": 100_000,
        }
        arguments = [f"--{name}={value}" for name, value in options.items()]
        with process("ntfy", "serve", *arguments, port=self.port):
            yield self

    def address(self, topic="doors"):
        return f"ntfy://127.0.0.1:{self.port}/{topic}?mode=private"

    def messages(self, topic="doors"):
        answer = httpx.get(f"{self.url}/{topic}/json?poll=1", trust_env=False)
        return [json.loads(line) for line in answer.raise_for_status().text.splitlines()]

    def wait_for(self, title, seconds=30, topic="doors"):
        def found():
            return [each for each in self.messages(topic) if title in each["title"]]

        return wait_until(found, seconds, 0.05)[0]


class Mailbox:
    def __init__(self):
        self.mail, port = [], free_port()
        self.address = f"mailto://127.0.0.1:{port}?from=doors@office.test&to=desk@office.test"
        self._server = Controller(self, "127.0.0.1", port, server_hostname="mail.test")

    async def handle_DATA(self, server, session, envelope):
        self.mail.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()


class Inbox(ThreadingHTTPServer):
    """It takes Apprise's `json://`, and answers with `status`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Receiver)
        self.status, self.takes_pictures, self.tries, self.received = 200, True, 0, []
        self.is_answering = threading.Event()
        self.is_answering.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def address(self, path="secret-path"):
        return f"json://127.0.0.1:{self.server_port}/{path}"

    def __exit__(self, *_):
        self.is_answering.set()
        self.shutdown()
        self.socket.close()


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        inbox, sent = self.server, json.loads(self.rfile.read(int(self.headers["content-length"])))
        status = 413 if sent["attachments"] and not inbox.takes_pictures else inbox.status
        inbox.tries += 1
        inbox.is_answering.wait()
        if status == 200:
            inbox.received.append(sent | {"to": self.path[1:]})
        self.send_response(status)
        self.send_header("location", self.path)
        self.end_headers()

    def log_message(self, *_):
        pass


class SteppedAlerts:
    """The alerts of a console in this process, which move only when the test says."""

    def __init__(self, console, inbox):
        self.console, self.inbox, self._site = console, inbox, None
        console.site.db.set_fact("url", "https://doors.test")

    def add(self, path="secret-path", **choices):
        body = {"url": self.inbox.address(path), **choices}
        return self.console.call("POST", "alerts", body)["id"]

    def _follow_restarts(self):
        if self._site is not self.console.site:
            self._site, self._outboxes = self.console.site, {}
            self._watch = DoorWatch(self._site)

    def sent(self):
        """Send all that is due, and return what arrived."""
        self._follow_restarts()
        count = len(self.inbox.received)
        while queueing.queue_next(self._site) is not None:
            pass
        for id in recipients.ids(self._site):
            outbox = self._outboxes.setdefault(id, Outbox(self._site, id))
            while outbox.send_next():
                pass
        return self.inbox.received[count:]

    def titles(self):
        return [each["title"] for each in self.sent()]

    def watch(self, seconds, *calling):
        """Let time pass, in which only these doors call."""
        self._follow_restarts()
        for _ in range(seconds // 2):
            self.console.time.advance(seconds=2)
            for door in calling:
                line = self._site.presence.connections[door.id]
                self._site.presence.hear(door.id, line.status)
            self._watch.look()
