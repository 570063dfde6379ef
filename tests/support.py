"""What several test files share."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import cv2
import numpy as np
from click.testing import CliRunner

from facevote.cli.main import facevote
from facevote_trainer.photos.orl import read_orl

FACEVOTE = [sys.executable, "-m", "facevote"]


def run(*arguments, status=0, stdin=None):
    """The command, in this process. A traceback fails the test."""
    result = CliRunner().invoke(facevote, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def lines(*arguments, status=0):
    return parsed(run(*arguments, "--json", status=status).stdout)


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


def refusal(*arguments, stdin=None):
    """The one line with which a command refuses."""
    last = run(*arguments, status=2, stdin=stdin).stderr.splitlines()[-1]
    assert last.startswith("Error: ")
    return last


def portrait(person, photo=6):
    """An ORL face in a wider grey picture, off centre so that a flip would show."""
    return np.pad(
        cv2.resize(read_orl(person, photo), None, fx=2, fy=2),
        ((30, 50), (60, 160)),
        constant_values=70,
    )


def group(*faces):
    return np.hstack([np.pad(read_orl(*face), 30, constant_values=70) for face in faces])


def wait_until(condition, seconds=30, pause=0.01):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(pause)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def process(*command, port=None, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, **options}
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options) as child:
        try:
            if port:
                wait_until(lambda: is_listening(port))
            yield child
        finally:
            child.kill()


def is_private(path):
    return path.stat().st_mode & 0o077 == 0
