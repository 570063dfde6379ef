import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from facevote import FacevoteError
from facevote_models.networks import Network
from facevote_trainer.profiles.download import read_network
from support import free_port, refusal

CONTENT = b"a network" * 1000


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(404 if self.path == "/gone" else 200)
            self.send_header("Content-Length", len(CONTENT))
            self.end_headers()
            self.wfile.write(
                {"/cut": CONTENT[:99], "/wrong": CONTENT.upper()}.get(self.path, CONTENT)
            )

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests = 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def network(port, path):
    return Network(
        "net.onnx", f"http://127.0.0.1:{port}/{path}", hashlib.sha256(CONTENT).hexdigest()
    )


def test_a_network_is_fetched_once(server):
    assert [read_network(network(server.server_port, "good")) for _ in range(2)] == [CONTENT] * 2
    assert server.requests == 1


@pytest.mark.parametrize("path", ["wrong", "cut", "gone", "dead"])
def test_a_failed_fetch_names_both_ways_on_and_leaves_no_file(server, home, path):
    with pytest.raises(FacevoteError, match=r"--models DIR.*--profile classic"):
        read_network(network(free_port() if path == "dead" else server.server_port, path))
    assert not [each for each in (home / "cache").rglob("*") if each.is_file()]


def test_a_folder_of_networks_is_checked(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("FACEVOTE_MODELS", str(tmp_path))
    assert "is missing" in refusal("train", photos, "-o", tmp_path / "m.onnx")
    (tmp_path / "face_detection_yunet_2023mar.onnx").write_bytes(CONTENT)
    assert "wrong SHA-256" in refusal("train", photos, "-o", tmp_path / "m.onnx")
