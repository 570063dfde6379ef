"""Connections that say nothing, dribble or crowd the console. All go to the test's own server."""

import asyncio
import socket
import ssl
import threading
import time
from contextlib import ExitStack, closing, suppress

import httpx
import pytest
import uvicorn

from facevote_console.storage.certificate import make_certificate
from facevote_console.web import connections, server
from facevote_console.web.connections import Rank
from support import wait_until

SHORT = 0.3  # seconds, in place of each time limit
HEAD = b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 100000\r\n\r\n"


async def app(scope, receive, send):
    """Reads the body, and takes a path's word for who is asking."""
    scope["state"]["connection"].rank = Rank.__members__.get(scope["path"][1:], Rank.STRANGER)
    while (await receive()).get("more_body"):
        pass
    if scope["path"] == "/slow":
        await asyncio.sleep(3 * SHORT)
    await send({"type": "http.response.start", "status": 204})
    await send({"type": "http.response.body"})


class Served:
    def __init__(self, parts, tls, most):
        self._parts = parts
        listening = parts.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.port = listening.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.thread = threading.Thread(
            target=asyncio.run, args=[server.serve(app, listening, tls, most)]
        )

    def connect(self, said=b"", source="127.0.0.1"):
        client = socket.create_connection(("127.0.0.1", self.port), 20, (source, 0))
        client.sendall(said)
        return self._parts.enter_context(client)

    def ask(self, path="/", **options):
        return httpx.post(self.url + path, verify=False, trust_env=False, **options).status_code


@pytest.fixture
def serve(tmp_path, monkeypatch, capfd, caplog):
    is_over, parts = threading.Event(), ExitStack()

    async def on_tick(self, counter):
        return is_over.is_set()

    def start(is_secure=False, most=100):
        tls = None
        if is_secure:
            make_certificate(tmp_path / "console.pem")
            tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            tls.load_cert_chain(tmp_path / "console.pem")
        served = Served(parts, tls, most)
        served.thread.start()
        parts.callback(served.thread.join)
        parts.callback(is_over.set)
        return served

    monkeypatch.setattr(uvicorn.Server, "on_tick", on_tick)
    with parts:
        yield start
    assert capfd.readouterr().err == "" and not caplog.get_records("call")


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connections, "SWEEP_EVERY", SHORT / 10)
    monkeypatch.setattr(connections, "FIRST_REQUEST_WITHIN", SHORT)
    monkeypatch.setattr(server, "BODY_PATIENCE", SHORT)
    monkeypatch.setattr(server, "KEEP_ALIVE", SHORT)


def is_ended(client):
    client.setblocking(False)
    try:
        while client.recv(4096):
            pass
    except (BlockingIOError, ssl.SSLWantReadError):
        return False
    except OSError:
        pass
    return True


def dribble_until_ended(client):
    def is_ended_after_a_byte():
        with suppress(OSError):
            client.send(b"a")
        return is_ended(client)

    wait_until(is_ended_after_a_byte, 10, SHORT / 5)


def request(path):
    return f"GET /{path} HTTP/1.1\r\nHost: x\r\n\r\n".encode()


@pytest.mark.parametrize("is_secure", [False, True])
def test_a_silent_connection_is_ended(serve, impatient, is_secure):
    client = serve(is_secure).connect()
    assert client.recv(1) == b""


@pytest.mark.parametrize(
    "said", [b"GET /", HEAD, request("") + b"GET /"], ids=["head", "body", "second head"]
)
def test_one_that_dribbles_is_ended(serve, impatient, said):
    dribble_until_ended(serve().connect(said))


def test_so_is_one_that_dribbles_its_handshake_or_says_nothing_after_it(serve, impatient):
    served = serve(is_secure=True)
    dribble_until_ended(served.connect(b"\x16\x03\x01\x10\x00"))  # announces 4,096 bytes
    context = ssl.create_default_context()
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with closing(context.wrap_socket(served.connect())) as client:
        wait_until(lambda: is_ended(client), 10)


def test_plain_http_to_the_secure_port_harms_nothing(serve):
    served = serve(is_secure=True)
    client = served.connect(request(""))
    wait_until(lambda: is_ended(client))
    assert served.ask() == 204


def test_a_steady_body_and_a_slow_answer_take_as_long_as_they_need(serve, impatient, monkeypatch):
    monkeypatch.setattr(connections, "FIRST_REQUEST_WITHIN", 3 * SHORT)
    monkeypatch.setattr(server, "BODY_PATIENCE", 3 * SHORT)

    def body():
        for _ in range(20):
            time.sleep(SHORT / 5)
            yield bytes(2000)

    assert serve().ask("/slow", content=body()) == 204


def test_idle_strangers_make_room_and_doors_and_users_stay(serve):
    served = serve(most=10)
    known = [served.connect(request(rank)) for rank in ("DOOR", "USER")]
    assert all(b" 204 " in each.recv(4096) for each in known)
    strangers = [served.connect() for _ in range(30)]
    assert served.ask() == 204
    assert [*map(is_ended, strangers)] == [True] * 23 + [False] * 7
    assert not any(map(is_ended, known))


def test_a_user_goes_before_a_door_only_when_no_stranger_is_left(serve):
    served = serve(most=3)
    door = served.connect(request("DOOR"))
    assert b" 204 " in door.recv(4096)
    users = []
    for _ in range(5):
        users.append(served.connect(request("USER")))
        assert b" 204 " in users[-1].recv(4096)
    assert [*map(is_ended, [door, *users])] == [False, True, True, True, False, False]


def test_a_crowd_from_one_address_does_not_push_out_a_newcomer_from_another(serve, monkeypatch):
    monkeypatch.setattr(connections, "MAX_STRANGERS", 5)
    served = serve()
    newcomer = served.connect(source="127.0.0.2")
    crowd = [served.connect() for _ in range(20)]
    assert served.ask() == 204
    assert sum(map(is_ended, crowd)) == 17 and not is_ended(newcomer)
