"""Sending a model to doors over the user's own ssh."""

import re
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

from facevote.recognizer import Recognizer
from facevote_models.errors import FacevoteError

RECEIVER = "facevote-receive"  # the installer puts it on the device's path
TIMEOUT = 900  # seconds for one host
SSH_OPTIONS = ("-T", "-oConnectTimeout=10", "-oServerAliveInterval=5", "-oServerAliveCountMax=3")


class Outcome(NamedTuple):
    host: str
    ok: bool
    message: str


def deploy(
    model: Path | None,
    hosts: Sequence[str],
    flags: Sequence[str] = (),
    ssh: str = "ssh",
    receiver: str = RECEIVER,
) -> Iterator[Outcome]:
    """Send to each host in turn, so that ssh can ask for a password. `flags` go to `receive`."""
    for host in hosts:
        if not re.fullmatch(r"\w[\w.@:%/\[\]-]*", host):
            raise FacevoteError(f'"{host}" is not a host: use [user@]name, as for ssh')
    arguments = list(flags)
    if model:
        arguments += ["--checksum", Recognizer.load(model).checksum]
    for host in hosts:
        command = [
            *shlex.split(ssh),
            *SSH_OPTIONS,
            "--",
            host,
            f"{receiver} {shlex.join(arguments)}",
        ]
        with model.open("rb") if model else nullcontext(subprocess.DEVNULL) as data:
            try:
                done = subprocess.run(command, stdin=data, capture_output=True, timeout=TIMEOUT)
            except subprocess.TimeoutExpired:
                yield Outcome(host, False, f"no answer in {TIMEOUT} s")
                continue
        text = (done.stderr if done.returncode else done.stdout).decode(errors="replace")
        message = (text.strip().splitlines() or ["the connection ended"])[-1]
        if done.returncode == 127:
            message += " (run install.sh on the device first)"
        yield Outcome(host, done.returncode == 0, message.removeprefix("Error: "))
