"""Webhooks of a running console, which is killed between two tries."""

import base64
import hmac
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from consoles import ADA, STRANGER, secret_on
from facevote_console.errors import Refused
from facevote_console.notifications import webhooks
from facevote_console.site.core import TERMINAL
from support import wait_until

pytestmark = pytest.mark.slow


class Receiver(ThreadingHTTPServer):
    def __init__(self, status=200, delay=0):
        self.status, self.delay, self.received = status, delay, []
        super().__init__(("127.0.0.1", 0), Answerer)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()


class Answerer(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["content-length"]))
        server.received.append((status := server.status, self.headers, body))
        time.sleep(server.delay)
        self.send_response(status)
        self.send_header("location", server.url)
        self.end_headers()

    def log_message(self, *_):
        pass


def test_webhooks_are_signed_retried_and_hold_nothing_up(console, door):
    owner = console.browser()
    with Receiver(delay=60) as slow, Receiver(status=307) as flaky:
        _, secret = (
            secret_on(owner.do("/settings/webhooks", url=x.url, topics="visit"))
            for x in (slow, flaky)
        )
        hook = f"/settings/webhooks/{console.sql('SELECT id FROM webhooks ORDER BY rowid')[1][0]}"
        assert "status 307" in owner.submit(hook).text
        assert [door.visit(STRANGER), door.visit(ADA)] == ["unknown", "Ada Quillfeather"]
        wait_until(lambda: len(flaky.received) > 2 and "A webhook is failing" in owner.page("/"))
        console.kill()
        flaky.status = 200
        console.start()
        arrived = wait_until(
            lambda: len(x := [each for each in flaky.received if each[0] == 200]) == 2 and x
        )
        assert "The test arrived" in owner.do(hook)
    told = [json.loads(body) for *_, body in arrived]
    assert [(x["event"], x["door"], x["score"] is None) for x in told] == [
        ("denied", "Front door", True),
        ("granted", "Front door", False),
    ]
    assert arrived[0][1]["webhook-id"] == flaky.received[1][1]["webhook-id"]
    for _, headers, body in arrived:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        signature = hmac.digest(base64.b64decode(secret[6:]), signed, "sha256")
        assert headers["webhook-signature"] == f"v1,{base64.b64encode(signature).decode()}"


@pytest.mark.parametrize(
    "url",
    [
        "file:///x",
        "example.org",
        "http://",
        "http://a:b@127.0.0.1/",
        "http://[::1",
        "http://0.0.0.0/",
    ],
)
def test_a_webhook_needs_a_servers_address(site, url):
    with pytest.raises(Refused):
        webhooks.add(site, TERMINAL, url, ["visit"])
