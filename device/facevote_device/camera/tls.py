"""Checking a camera's certificate, which FFmpeg by default does not."""

import ipaddress
import os
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from facevote_models.errors import FacevoteError

PORTS = {"https": 443, "rtsps": 322}
OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
OPENCV_DEFAULT = "rtsp_flags;prefer_tcp"  # any options of ours take its place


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
    if url.partition("://")[0] not in PORTS:
        return
    context = ssl.create_default_context(cafile=ca_file)
    context.verify_flags = ssl.VERIFY_DEFAULT  # as FFmpeg; cameras' certificates are seldom strict
    with suppress(OSError, ValueError):
        address = urlsplit(re.sub("://[^/?]*@", "://", url))
        host, port = address.hostname or "", address.port or PORTS[address.scheme]
        # A camera's own certificate seldom names its address, and vouches for nobody else.
        context.check_hostname = not (ca_file and _is_number(host))
        try:
            with socket.create_connection((host, port), timeout) as connection:
                context.wrap_socket(connection, server_hostname=host).close()
        except ssl.SSLCertVerificationError as error:
            raise FacevoteError(
                f"the camera's certificate is not trusted ({error.verify_message}); "
                "name it in camera.ca_file, and the camera by its IP address"
            ) from None


@contextmanager
def verifying(url: str, ca_file: str | None) -> Iterator[None]:
    """OpenCV takes FFmpeg's options from the environment alone, as it opens a stream."""
    if url.partition("://")[0] not in PORTS:
        yield
        return
    usual, options = os.environ.get(OPTIONS, OPENCV_DEFAULT), "tls_verify;1"
    # The wheel's own OpenSSL does not know where this system keeps its authorities.
    if path := ca_file or ssl.get_default_verify_paths().cafile:
        options += "|ca_file;" + re.sub(r"(\W)", r"\\\1", path)
    os.environ[OPTIONS] = f"{usual or OPENCV_DEFAULT}|{options}"
    try:
        yield
    finally:
        os.environ[OPTIONS] = usual


def _is_number(host: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(host))
    return False
