"""A made-up phone on loopback, to which the demo's real alerts are sent."""

import itertools
import json
import secrets
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from facevote_console.demo.made_up_site import OWNER
from facevote_console.notifications.alerts import editing
from facevote_console.notifications.alerts.kinds import KINDS
from facevote_console.notifications.alerts.recipients import Choices
from facevote_console.people import people
from facevote_console.site.core import Site

KEPT = 8  # alerts


class Phone(ThreadingHTTPServer):
    """It hears of every kind, and keeps the latest alerts for the page to show."""

    def __init__(self, site: Site, console_url: str) -> None:
        super().__init__(("127.0.0.1", 0), _Receiver)
        self.alerts: deque[dict[str, Any]] = deque(maxlen=KEPT)
        self.secret_path = f"/{secrets.token_hex()}"
        self._console_url, self._numbers = console_url, itertools.count()
        chosen = (people.named(site, "Ada Moreno")["id"],)
        choices = Choices(name="The demo's phone", kinds=tuple(KINDS), people=chosen)
        editing.add(site, OWNER, f"json://127.0.0.1:{self.server_port}{self.secret_path}", choices)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def receive(self, title: str, message: str) -> None:
        text, _, link = message.rpartition("\n")
        path, number = link.removeprefix(self._console_url), next(self._numbers)
        self.alerts.appendleft({"number": number, "title": title, "text": text, "path": path})

    def close(self) -> None:
        self.shutdown()
        self.server_close()


class _Receiver(BaseHTTPRequestHandler):
    server: Phone

    def do_POST(self) -> None:
        is_ours = self.path == self.server.secret_path
        if is_ours:
            sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
            self.server.receive(sent["title"], sent["message"])
        self.send_response(200 if is_ours else 404)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass
