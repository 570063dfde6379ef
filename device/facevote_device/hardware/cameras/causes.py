"""Finding out why a camera gives no picture, which OpenCV does not say.

No cause holds any part of the camera's URL, or anything that the camera sent but its status.
"""

import base64
import errno
import http.client
import os
import re
import socket
import ssl
import sys
from contextlib import suppress
from email.message import Message
from urllib import request
from urllib.error import URLError
from urllib.parse import unquote, urlsplit

from facevote_device.hardware.cameras import tls

NO_ANSWER = "no answer from the camera; check its power, its cable and its address"
REFUSED = "the connection was refused; check the port, and that the camera's stream is turned on"
UNKNOWN_HOST = "unknown host; check the camera's name in camera.source, or use its IP address"
UNREACHABLE = "the camera is unreachable; check its power, the network and its address"
HUNG_UP = "the camera hung up; it may be starting, or have too many viewers"
NO_TLS = "the secure connection failed; check the port and the scheme in camera.source"
OTHER_PROTOCOL = "what answers is no such camera; check the port and the scheme in camera.source"
BAD_ADDRESS = "the address cannot be read; check the host and the port in camera.source"
NO_LOGIN = "the camera wants a user name and a password; add them to camera.source"
WRONG_PASSWORD = "wrong password or user name; check them in camera.source"
FORBIDDEN = "this user is not permitted to watch; check the password, and the user's rights"
NO_STREAM = "no such stream; check the path in camera.source"
NO_VIDEO = "the camera answers, but sends no video that can be read; choose H.264 or MJPEG"
STOPPED = "the stream stopped; check the camera's cable and power, and the network"
NO_DEVICE = "no such device; check the camera's cable, and camera.source"
NOT_PERMITTED = "not permitted to use the camera; add this user to the group video"
IN_USE = "the device is in use by another program, or is no camera"

STATUSES = {200: NO_VIDEO, 401: WRONG_PASSWORD, 403: FORBIDDEN, 404: NO_STREAM}
MOST_READ = 10_000  # bytes


def of_device(source: str) -> str:
    if source.isdecimal() and sys.platform != "linux":
        return "no such device, or it is in use or not permitted"
    path = f"/dev/video{int(source)}" if source.isdecimal() else source
    try:
        os.close(os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY))
    except PermissionError:
        return NOT_PERMITTED
    except OSError as error:
        return IN_USE if error.errno in (errno.EBUSY, errno.EISDIR) else NO_DEVICE
    return IN_USE


def of_stream(url: str, ca_file: str | None, timeout: float) -> str:
    """Ask the camera for its stream as FFmpeg did, and put its answer in words."""
    try:
        status = _status(url, ca_file, timeout)
    except OSError as error:
        return _of_connection(error)
    except http.client.HTTPException:
        return OTHER_PROTOCOL
    except ValueError:
        return BAD_ADDRESS
    if status == http.client.UNAUTHORIZED and not tls.LOGIN.search(url):
        return NO_LOGIN
    return STATUSES.get(status, f"the camera answers with error {status}; check camera.source")


def _of_connection(error: OSError) -> str:
    match error:
        case socket.gaierror():
            return UNKNOWN_HOST
        case ConnectionRefusedError():
            return REFUSED
        case TimeoutError():
            return NO_ANSWER
        case ssl.SSLError():
            return NO_TLS
        case ConnectionError():
            return HUNG_UP
    return UNREACHABLE


def _request(url: str) -> request.Request:
    asked = request.Request(tls.without_login(url), method="GET")
    if url.startswith("rtsp"):
        asked.method, asked.selector = "DESCRIBE", asked.full_url
    asked.selector = asked.selector or "/"
    return asked


def _status(url: str, ca_file: str | None, timeout: float) -> int:
    """Ask for the stream, and if the camera wants the URL's login, ask again with it."""
    with tls.open_socket(url, ca_file, timeout) as connection:
        status, headers = _ask(connection, url)
        if status != http.client.UNAUTHORIZED or not (login := _authorization(url, headers)):
            return status
        if url.startswith("rtsp"):  # its challenge may hold for this connection alone
            with suppress(ConnectionError):
                return _ask(connection, url, login)[0]
    with tls.open_socket(url, ca_file, timeout) as connection:
        return _ask(connection, url, login)[0]


def _ask(connection: socket.socket, url: str, login: str | None = None) -> tuple[int, Message]:
    """Return the status and headers of an answer. RTSP is so like HTTP that this serves both."""
    asked, is_rtsp = _request(url), url.startswith("rtsp")
    if is_rtsp:
        protocol, lines = "RTSP", [f"CSeq: {2 if login else 1}", "Accept: application/sdp"]
    else:
        protocol, lines = "HTTP", [f"Host: {urlsplit(asked.full_url).netloc}"]
    if login:
        lines.append(f"Authorization: {login}")
    lines = [f"{asked.method} {asked.selector} {protocol}/1.0", *lines, "", ""]
    connection.sendall("\r\n".join(lines).encode())
    with connection.makefile("rb") as answer:
        if not (line := answer.readline(MOST_READ)):
            raise ConnectionResetError
        if not (status := re.match(rf"{protocol}/\S+ (\d\d\d)", line.decode("latin-1"))):
            raise http.client.BadStatusLine("")
        headers = http.client.parse_headers(answer)
        if is_rtsp and (length := headers.get("Content-Length", "")).isdecimal():
            answer.read(min(int(length), MOST_READ))  # or the next answer would begin with it
    return int(status[1]), headers


def _authorization(url: str, headers: Message) -> str | None:
    """Answer a challenge. The password goes in the clear only if the camera offers no other way."""
    if not (login := tls.LOGIN.search(url)):
        return None
    user, _, password = unquote(login[1]).partition(":")
    offers = (each.partition(" ") for each in headers.get_all("WWW-Authenticate", []))
    challenges = [(scheme.lower(), rest) for scheme, _, rest in offers]
    digests = [rest for scheme, rest in challenges if scheme == "digest"]
    if not digests:
        return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
    asked, passwords = _request(url), request.HTTPPasswordMgrWithDefaultRealm()
    passwords.add_password(None, asked.full_url, user, password)
    for digest in digests:
        try:
            challenge = request.parse_keqv_list(request.parse_http_list(digest))
            answer = request.HTTPDigestAuthHandler(passwords).get_authorization(asked, challenge)
        except (ValueError, IndexError, URLError):  # urllib lacks this kind of digest
            continue
        return answer and f"Digest {answer}"
    return None
