"""What a console talks to: a door that speaks protocol 1, and a webhook's receiver.

The messages are spelt out here, so that they stay as released whatever becomes of `protocol.py`.
"""

import hashlib
import hmac
import json
import os
import re
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from msgspec import msgpack


class ProtocolDoor:
    def __init__(self, id, secret=b""):
        self.id, self.secret = id, secret
        self.revision = b""  # the last one that it confirmed

    def post(self, console, call, message):
        bearer = hmac.new(self.secret, b"bearer", "sha256").hexdigest()
        response = httpx.post(
            f"{console.url}/link/1/{call}",
            content=msgpack.encode(message),
            headers={"Authorization": f"Bearer {bearer}"},
            timeout=60,
            trust_env=False,
            verify=False,
        )
        response.raise_for_status()
        return response

    def pair(self, console, code):
        welcome = self.post(console, "pair", {"code": re.sub(r"\W", "", code)})
        self.secret = msgpack.decode(welcome.content)["secret"]
        return self

    def poll(self, console, memory=None):
        """Return the console's reply, which carries the whole revision. Check its signature."""
        status = {"mode": "live", "version": "0.2.0", "clock": time.time(), "has_lock": True}
        status |= {"allows_unlock": True, "reads": ["pin", "card"]}
        if self.revision:
            status["revision"] = hashlib.sha256(self.revision).hexdigest()[:32]
            status["model"] = msgpack.decode(self.revision)["model"] or ""
        nonce = os.urandom(16)
        poll = {"status": status, "has": "", "nonce": nonce, "memory": memory, "may_hold": False}
        response = self.post(console, "wait", poll)
        signed = b"reply" + nonce + hashlib.sha256(response.content).digest()
        signature = hmac.new(self.secret, signed, "sha256").hexdigest()
        assert response.headers["facevote-signature"] == signature
        reply = msgpack.decode(response.content)
        if reply.get("wants_memory") and memory is None:
            return self.poll(console, self.revision)
        return reply

    def offered(self, console):
        """Return the revision that the console offers once it has trained, without taking it."""
        deadline = time.monotonic() + 90
        while (reply := self.poll(console)).get("is_training"):
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.1)
        assert not reply.get("failure")
        return reply["revision"]

    def sync(self, console):
        self.revision = self.offered(console)
        self.poll(console)

    def log(self, console, row, event, code, **more):
        logged = {"row": row, "time": datetime.now(UTC), "event": event, "code": code}
        self.post(console, "events", [logged | {"reason": code, "model": "0123abcd"} | more])


class Receiver(ThreadingHTTPServer):
    """Answers with `status`, and keeps the headers and the body of what it accepts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answerer)
        self.status, self.received = 200, []
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def with_code(self, code):
        return [each for each in self.received if json.loads(each[1]).get("code") == code]


class Answerer(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["content-length"])), self.server.status
        if status == 200:
            self.server.received.append((self.headers, body))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass
