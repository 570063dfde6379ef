"""Checking a camera's certificate, which FFmpeg by default does not."""

import ipaddress
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urlsplit

from facevote_models.errors import FacevoteError

PORTS = {"http": 80, "https": 443, "rtsp": 554, "rtsps": 322}
SECURE = ("https", "rtsps")
LOGIN = re.compile("://([^/?]*)@")


def check_authorities(ca_file: str | None) -> None:
    """Refuse a file that holds none."""
    try:
        if ca_file:
            ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise FacevoteError(f"camera.ca_file {ca_file}: {error.strerror}") from None


def check_certificate(url: str, ca_file: str | None, timeout: float) -> None:
    """FFmpeg gives no reason for a failure, and checks no name on a host that is given by number.

    A camera that cannot be reached passes: the connection that follows is checked too.
    """
    if url.partition("://")[0] in SECURE:
        with suppress(OSError, ValueError):
            open_socket(url, ca_file, timeout).close()


def open_socket(url: str, ca_file: str | None, timeout: float) -> socket.socket:
    """Connect to a camera, over TLS if its URL asks for that."""
    address = urlsplit(without_login(url))
    host, port = address.hostname or "", address.port or PORTS[address.scheme]
    if address.scheme not in SECURE:
        return socket.create_connection((host, port), timeout)
    context = ssl.create_default_context(cafile=ca_file)
    context.verify_flags = ssl.VERIFY_DEFAULT  # as FFmpeg; cameras' certificates are seldom strict
    # A camera's own certificate seldom names its address, and vouches for nobody else.
    context.check_hostname = not (ca_file and _is_number(host))
    try:
        with socket.create_connection((host, port), timeout) as connection:
            return context.wrap_socket(connection, server_hostname=host)
    except ssl.SSLCertVerificationError as error:
        raise FacevoteError(
            f"the camera's certificate is not trusted ({error.verify_message}); "
            "name it in camera.ca_file, and the camera by its IP address"
        ) from None


def without_login(url: str) -> str:
    return LOGIN.sub("://", url, count=1)


def ffmpeg_options(url: str, ca_file: str | None) -> Iterator[str]:
    """Yield the options that make FFmpeg check this camera's certificate."""
    if url.partition("://")[0] in SECURE:
        yield "tls_verify;1"
        # The wheel's own OpenSSL does not know where this system keeps its authorities.
        if path := ca_file or ssl.get_default_verify_paths().cafile:
            yield "ca_file;" + re.sub(r"(\W)", r"\\\1", path)


def _is_number(host: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return False
