"""Reading a recipient's address and sending to it, both through Apprise.

Apprise takes 26 MB, so it is imported only once a site has a use for it.
"""

import ipaddress
import re
from typing import Any, Literal, NamedTuple

from facevote.summary import plural
from facevote_console.errors import Refused
from facevote_console.notifications.posting import LONGEST_URL, is_forbidden

LOCAL_ENDINGS = (".localhost", ".local", ".lan", ".home.arpa", ".internal")
SECOND_ADDRESS = re.compile(r",\w+://")
NTFY_EXAMPLE = "ntfy://192.168.1.20/doors"
MAIL_EXAMPLE = "mailtos://LOGIN:PASSWORD@example.org?to=desk@example.org"
TELEGRAM_EXAMPLE = "tgram://BOT_TOKEN/CHAT_ID"
MAIL_OPTIONS = ("user", "pass", "name", "port")  # besides those that Apprise lists

Urgency = Literal["default", "high", "max"]  # as ntfy names them


class Service(NamedTuple):
    name: str  # it holds no secret
    is_public: bool  # it is not known to be on the site's own network
    targets: str  # where it delivers, if that is known; it holds no secret


class Alert(NamedTuple):
    title: str
    text: str
    link: str | None = None
    urgency: Urgency = "default"
    picture: bytes | None = None  # JPEG


def describe(url: str) -> Service:
    """Say where an address leads, or refuse it. Nothing is sent or looked up."""
    if re.search(r"\s", url):
        raise Refused("An address can have no spaces. In a password, write one as %20.", "url")
    is_one = len(url) <= LONGEST_URL and url.isprintable() and not SECOND_ADDRESS.search(url)
    plugin = read(url) if is_one else None
    if plugin is None:
        raise Refused(f"Give one address that Apprise can read, like {_example(url)}.", "url")
    if getattr(plugin, "topics", None) == [] and plugin.service_name == "ntfy":
        raise Refused(f"The address lacks a topic, as in {NTFY_EXAMPLE}.", "url")
    name, host = str(plugin.service_name), _server(plugin)
    if host and is_forbidden(host):
        raise Refused("That is no address of a server.", "url")
    if name == "ntfy" and not host:
        host = "ntfy.sh"
    if name == "E-Mail":
        _check_mail(url, plugin)
    is_public = not (host and _is_local(host))
    return Service(f"{name} at {host}" if host else name, is_public, _targets(plugin))


def _example(url: str) -> str:
    if url.lower().startswith(("tgram", "telegram")):
        return TELEGRAM_EXAMPLE
    is_mail = re.match(r"e?mail|smtp|[^/]*@", url, re.IGNORECASE)
    return MAIL_EXAMPLE if is_mail else NTFY_EXAMPLE


def _check_mail(url: str, plugin: Any) -> None:
    """Apprise passes over what it cannot read, and with no mailbox left it mails the sender."""
    from apprise.utils.parse import is_email

    parts = plugin.parse_url(url)
    if not set(parts["qsd"]) <= {*plugin.template_args, *MAIL_OPTIONS}:
        raise Refused(f"An option of the address is unknown. Write it like {MAIL_EXAMPLE}.", "url")
    lists = [*parts["targets"], *(parts["qsd"].get(key, "") for key in ("cc", "bcc"))]
    typed = [each.strip() for each in re.split("[,;]", ",".join(lists)) if each.strip()]
    is_repeated = any(len(re.findall(f"[?&]{key}=", url)) > 1 for key in ("to", "cc", "bcc"))
    if is_repeated or not all(map(is_email, typed)):
        example = "to=desk@example.org,boss@example.org"
        raise Refused(f"Write each mailbox in full, and in one list, as in {example}.", "url")


def _targets(plugin: Any) -> str:
    """A topic's name can be a secret, so topics are only counted."""
    if plugin.service_name == "E-Mail":
        mailboxes = {*(mailbox for _, mailbox in plugin.targets), *plugin.cc, *plugin.bcc}
        return ", ".join(sorted(mailboxes))
    return plural(len(plugin.topics), "topic") if plugin.service_name == "ntfy" else ""


def read(url: str) -> Any:
    """Return Apprise's plugin for an address, or None if it has none that works here."""
    import apprise

    # No icon is loaded from GitHub, and no option of an address can read or fetch a file.
    asset = apprise.AppriseAsset(
        app_id="facevote",
        app_desc="facevote",
        app_url="",
        image_url_mask="",
        image_url_logo="",
        image_path_mask=False,
        allow_path="",
        allow_url="",
        http_redirects=False,
        pgp_autogen=False,
        async_mode=False,
        service_timeout=0,  # or all recipients would share a few threads; sockets still time out
    )
    try:
        plugin = apprise.Apprise.instantiate(url, asset=asset)
    except Exception:  # each of 200 plugins parses in its own way
        return None
    return plugin if plugin is not None and plugin.enabled else None


def send(url: str, alert: Alert) -> str | None:
    """Send an alert, and return what went wrong. A picture that is refused is left out."""
    failure = _send(url, alert)
    if failure and alert.picture:
        return _send(url, alert._replace(picture=None))
    return failure


def _send(url: str, alert: Alert) -> str | None:
    import apprise
    from apprise.attachment.memory import AttachMemory

    plugin = read(url)
    if plugin is None:
        return "Apprise can no longer read its address"
    if plugin.service_name == "ntfy":  # a tap opens the page, unless the address says otherwise
        plugin.click = plugin.click or alert.link
        plugin.priority = alert.urgency if plugin.priority == "default" else plugin.priority
    picture = None
    if alert.picture and plugin.attachment_support:
        picture = AttachMemory(alert.picture, "door.jpg", "image/jpeg")
    result = apprise.Apprise(plugin, asset=plugin.asset).notify(
        f"{alert.text}\n{alert.link}" if alert.link else alert.text,
        alert.title,
        "info" if alert.urgency == "default" else "failure",
        body_format="text",  # so that a name is never taken for markup
        attach=picture,
    )
    return None if result else _cause(" ".join(entry.message for entry in result.logs()))


def _cause(log: str) -> str:
    """Sum up Apprise's log, which is not shown since it may quote the address."""
    if status := re.search(r"error=(\d{3})", log):
        return f"it answered with status {status[1]}"
    if re.search("connection|timed out|timeout", log, re.IGNORECASE):
        return "it cannot be reached, or refused the connection or the login"
    return "it did not take the message"


def _server(plugin: Any) -> str | None:
    """Return the server that an address names. For a hosted service, its host may be a key."""
    if host := getattr(plugin, "smtp_host", None):
        return host.strip("[]").lower()
    mode = getattr(plugin, "mode", None)
    needs_host = plugin.template_tokens.get("host", {}).get("required")
    # Only a service that one can run oneself has a scheme without TLS.
    if plugin.protocol and plugin.host and mode != "cloud" and (needs_host or mode == "private"):
        return None if mode == "t2bot" else plugin.host.strip("[]").lower()
    return None


def _is_local(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        is_one_word = re.fullmatch("[a-z][a-z0-9_-]*", host)
        return bool(is_one_word) or host.removesuffix(".").endswith(LOCAL_ENDINGS)
