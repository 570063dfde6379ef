import socket

import pytest

from alerting import Inbox, SteppedAlerts
from in_process_door import InProcessDoor


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """Fail before any other host is looked up, so that no mistake can reach a public service."""
    look_up, others = socket.getaddrinfo, []

    def guarded(host, *more, **options):
        if host != "127.0.0.1":
            others.append(host)
            raise socket.gaierror("only loopback")
        return look_up(host, *more, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)
    monkeypatch.setattr(socket, "getfqdn", lambda *_: "console.test")
    yield
    assert others == []


@pytest.fixture
def alerts(local):
    with Inbox() as inbox:
        yield SteppedAlerts(local, inbox)


@pytest.fixture
def front(local, tmp_path):
    return InProcessDoor(local, tmp_path / "front")


@pytest.fixture
def back(local, front, tmp_path):
    return InProcessDoor(local, tmp_path / "back", "Back door")
