"""A real console, while its worker is stuck and its port is crowded."""

import os
import signal
import socket
from contextlib import suppress
from pathlib import Path

import pytest

from consoles import ADA, Console, photo
from crowds import Crowd, family, head_of, silent
from support import FACEVOTE, wait_until

pytestmark = pytest.mark.slow

WITH_FEW_FILES = ["sh", "-c", 'ulimit -Sn 1024 && exec "$@"', "sh", *FACEVOTE]  # as under systemd


@pytest.fixture
def console(tmp_path):
    stopped = Console(tmp_path / "site")
    stopped.program = WITH_FEW_FILES
    with stopped as running:
        yield running


@pytest.fixture
def workers(console):
    """Returns a function that freezes them, as the longest clip would keep them busy."""
    frozen = []

    def freeze():
        for pid in family(console.child.pid):
            if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes():
                frozen.append(os.pidfd_open(pid))
                signal.pidfd_send_signal(frozen[-1], signal.SIGSTOP)
        assert frozen

    yield freeze
    for handle in frozen:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(handle, signal.SIGKILL)
        os.close(handle)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT], ids=["terminated", "ctrl-c"])
def test_it_answers_and_stops_behind_uploads_and_silent_connections(console, workers, stop):
    ada = console.add("Ada", ADA, [1])
    door = console.call("POST", "doors", {"name": "Front"})["id"]
    owner = console.browser()
    workers()
    with Crowd(console) as crowd:
        uploads = [crowd.upload(ada, "a.png", photo(ADA, 2)) for _ in range(70)]
        console.get("doors")
        strangers = [crowd.connect() for _ in range(1050)]

        assert console.call("PATCH", f"doors/{door}", {"locked_down": True})["locked_down"]
        owner.form(f"/people/{ada}", f"/people/{ada}/revoke").save()
        assert console.get(f"people/{ada}")["revoked"]
        wait_until(lambda: len(silent(strangers)) < 1000)  # it may still be accepting them
        assert silent(uploads) == uploads

        console.child.send_signal(stop)
        console.child.wait(20)
    assert len(console.output.read_text()) < 1000, console.output.read_text()


def test_a_held_poll_hears_of_a_lock_down_through_the_crowd(console, workers, door):
    ada = console.get("people")[0]["id"]
    console.upload(ada, photo(ADA, 6))
    door.sync()
    workers()
    with Crowd(console) as crowd:
        uploads = [crowd.upload(ada, "a.png", photo(ADA, 7)) for _ in range(70)]
        for _ in range(1000):
            crowd.connect()
        count = len(door.events("reloaded"))
        console.call("PATCH", f"doors/{door.id}", {"locked_down": True})
        wait_until(lambda: door.events("reloaded")[count:])
        assert door.visit(ADA) == "locked-down"
        assert silent(uploads) == uploads


def test_clients_that_hang_up_half_way_leave_no_traceback(console):
    ada, owner = console.add("Ada"), console.browser()
    for request in (
        console.api.build_request("POST", f"people/{ada}/photos", files={"file": ("a", bytes(99))}),
        console.api.build_request("POST", "people", json={"name": "Bob", "consent": True}),
        owner.build_request("POST", "/sign-in", data={"name": "Olga", "password": "a password"}),
    ):
        request.headers["Expect"] = "100-continue"
        with socket.create_connection(("127.0.0.1", console.port), 30) as client:
            client.sendall(head_of(request))
            assert b"100 Continue" in client.recv(1024)  # the console now waits for the body
            client.sendall(request.read()[:-10])
    with socket.create_connection(("127.0.0.1", console.port), 30) as client:
        client.sendall(head_of(console.api.build_request("POST", "backup")))
    assert [each["name"] for each in console.get("people")] == ["Ada"]
    console.stop()  # it finishes every request first, so its output is whole
    assert "Traceback" not in console.output.read_text()
