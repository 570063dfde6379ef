"""Logins, roles, and what users type."""

import csv
import io
import re
import socket
import subprocess
import sys

import httpx
import msgspec
import pytest

from consoles import ADA, PASSWORD, Browser, ScriptedDoor, secret_on
from facevote_access import link_security, protocol
from facevote_console.auth import tokens
from facevote_console.site.core import TERMINAL
from facevote_console.web.app import make_app
from facevote_console.web.request import Console
from logins import Login

OPEN = r"/sign-in|/sign-in/code|/enrolled|/static/.*|/api/openapi.json|/link/.*/pair"
BY_LINK = r"/(welcome|enrol|demo)/.*"
WITHOUT_CODES = r"/sign-out|/settings/codes|/settings/codes/begin"
FOR_VIEWERS = (
    r"GET (/|/people|/people/ID|/photos/ID|/access|/access/ID|/doors|/doors/ID)"
    r"|GET (/history.*|/settings|/settings/account|/settings/codes|/passes)"
    r"|POST (/sign-out|/settings/password|/settings/codes.*|/settings/sessions/.*)"
    r"|GET /api/(people|people/ID|people/ID/(photos|access|consents|sightings|recognition))"
    r"|\w+ /roll-call.*|GET (/attendance.*|/api/attendance|/api/roll-call)"
    r"|GET /api/(groups|holidays|passes|doors.*|events|changes)"
    r"|GET (/api)?/evacuation"
)
FOR_MANAGERS = (
    r"\w+ (/api)?/(people|photos|review|snapshots|access|groups|holidays|keys|cards|passes).*"
    r"|\w+ (/api)?/(sightings|pending-photos)/.*"
    r"|GET (/api)?/(receipts.*|retention)|\w+ /api/leavers/.*|POST /retention/leavers"
    r"|POST /(train|visitors|receipts/ID/erase-kept-out)|GET /settings/notice"
    r"|DELETE /api/receipts/ID/kept-out"
    r"|\w+ /import(/ID.*)?|POST (/api)?/doors/ID/(unlock|lock-down|clear-pause)"
    r"|POST (/api)?/doors/ID/(hold|lock)|\w+ /doors/ID/open-hours|\w+ (/api)?/evacuation.*"
    r"|POST /doors/ID/watch|GET /doors/ID/picture"
    r"|\w+ (/api)?/doors/ID/answer.*"
    r"|POST /doors/ID/way-out"
    r"|PATCH /api/doors/ID|\w+ /doors/ID/modes/ID"
)


def every_route(site):
    for route in make_app(Console(site, None, False)).routes:
        path = re.sub(r"{version.*?}", "1", route.path)
        for method in route.methods - {"OPTIONS", "HEAD"}:
            yield method, re.sub(r"{.*?}", "ID", path)


def least_role(route):
    if re.fullmatch(FOR_VIEWERS, route):
        return "viewer"
    return "manager" if re.fullmatch(FOR_MANAGERS, route) else "owner"


def test_every_route_takes_the_request_from_which_its_lane_is_chosen(site):
    for route in make_app(Console(site, None, False)).routes:
        for handler in route.route_handlers:
            if hasattr(handler.fn, "__wrapped__"):
                assert "request" in handler.parsed_fn_signature.parameters, route.path


def test_every_route_against_every_role(local):
    owner, callers = local.browser(), {}
    for role in ("viewer", "manager", "owner"):
        link = secret_on(owner.do("/settings/accounts", name=role, role=role))
        callers[role] = local.browser(link), tokens.add_token(local.site, TERMINAL, role, role)
    callers["nobody"] = Browser(local.url, local.transport), "fv_" + "0" * 48

    routes = sorted(every_route(local.site), key=lambda route: route[1] == "/sign-out")
    assert len(routes) > 90
    misjudged = []
    for method, path in routes:
        least = least_role(f"{method} {path}")
        address = path.replace("holidays/ID", "holidays/2030-01-01").replace("ID", "999")
        for role, (browser, token) in callers.items():
            form = next(x for name, x in browser.cookies.items() if name.endswith("-form"))
            headers = {"x-csrftoken": form, "x-facevote": "form"}
            is_api = path.startswith("/api/")
            both = {"Authorization": f"Bearer {token}"}
            response = browser.request(method, address, headers=headers | (both if is_api else {}))
            status, ranks = response.status_code, ["viewer", "manager", "owner"]
            if re.fullmatch(OPEN, path):
                assert status < 500 and status != 401, (method, path)
            elif re.fullmatch(BY_LINK, path):
                assert status == 404
            elif role == "nobody" or path.startswith("/link/"):
                assert status == 401, (role, method, path)
            else:
                is_refused = (
                    status == 403
                    and "Only" in response.text
                    and "someone else" not in response.text
                )
                if is_refused != (ranks.index(role) < ranks.index(least)):
                    misjudged.append((role, method, path))
                assert status < 500 and status != 401, (role, method, path)
    assert not misjudged, "\n".join(map(str, misjudged))
    assert owner.get("/api/people").status_code == 401  # a cookie is no token
    assert local.api.get(f"{local.url}/people").status_code == 303  # nor a token a cookie


def test_no_route_takes_a_password_alone_or_an_account_that_lacks_required_codes(local):
    olga, omar = Login(local, "Olga", "owner").set_up(), Login(local, "Omar", "owner")
    olga.browser.form("/settings", "/settings/require-codes").save()
    half_way, before = olga.give_password(), local.get("changes")
    ticket = next(x for name, x in half_way.cookies.items() if name.endswith("-ticket"))
    half_way.cookies.set(f"facevote-{local.site.id[:8]}", ticket)

    for method, path in every_route(local.site):
        if re.fullmatch(f"{OPEN}|{BY_LINK}", path):
            continue
        address = path.replace("holidays/ID", "holidays/2030-01-01").replace("ID", "999")
        is_page = not path.startswith(("/api/", "/link/"))
        for browser, status in ((half_way, 401), (omar.browser, 403 if is_page else 401)):
            if browser is omar.browser and re.fullmatch(WITHOUT_CODES, path):
                continue
            form = next(x for name, x in browser.cookies.items() if name.endswith("-form"))
            headers = {"x-csrftoken": form, "x-facevote": "form"}
            headers["authorization"] = f"Bearer {ticket}"
            response = browser.request(method, address, headers=headers)
            assert response.status_code == status, (method, path)
            assert status == 401 or "one-time codes" in response.text, (method, path)
    assert local.get("changes") == before


@pytest.mark.slow
def test_the_api_keeps_to_its_schema(console, ada, tmp_path):
    console.call("POST", "doors", {"name": "Front"})
    checks = "not_a_server_error,status_code_conformance,content_type_conformance"
    checks += ",response_schema_conformance,ignored_auth"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{console.url}/api/openapi.json"]
    command += ["-H", f"Authorization: {console.api.headers['authorization']}", "--checks", checks]
    command += ["--max-examples", "15", "--seed", "1", "--generation-database", "none"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-6000:]
    assert re.search(r"Tested: [3-9]\d", done.stdout)


def test_it_answers_to_this_machines_name_and_prints_a_link_that_works(console):
    assert console.api.get("people", headers={"Host": f"localhost:{console.port}"}).is_success
    console.browser(re.search(r"http\S+/welcome/\S+", console.output.read_text())[0])


def test_hosts_forms_and_headers(local):
    owner = local.browser()
    for host, status in {
        "127.0.0.1:8470": 200,
        "[::1]:1": 200,
        "rebound.example": 400,
        "127.0.0.1.rebound.example": 400,
        "localhost@rebound.example": 400,
    }.items():
        assert local.api.get("people", headers={"Host": host}).status_code == status
    for token in ({}, {"_csrf_token": "0" * 128}, {"_csrf_token": "é" * 128}):
        assert owner.post("/doors", data={"name": "Forged", **token}).status_code == 403
    assert local.get("doors") == []
    for path in ("/", "/nowhere", "/api/people", "/static/console.js"):
        policy = owner.get(path).headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
    for wanted, landing in (
        ("//elsewhere.example", "/"),
        ("/\\x", "/"),
        ("/people?q=a", "/people?q=a"),
    ):
        assert (
            owner.submit("/sign-in", name="OLGA ", password=PASSWORD, next=wanted).headers[
                "location"
            ]
            == landing
        )


def test_links_work_once_and_sessions_end(local):
    printed = local.link()
    assert (
        Browser(local.url, local.transport)
        .submit(printed, name="Olga", password="short")
        .status_code
        == 400
    )
    owner, other = local.browser(printed), Browser(local.url, local.transport)
    assert other.submit(printed, name="Eve", password=PASSWORD).status_code == 404
    assert local.sql("SELECT password FROM accounts")[0][0].startswith("$argon2id$")

    other.do("/sign-in", name="olga", password=PASSWORD)
    owner.do(re.search(r"/settings/sessions/\w+/end", owner.page("/settings"))[0])
    assert other.get("/").headers["location"] == "/sign-in"
    (account,) = local.sql("SELECT id FROM accounts")[0]
    role_form = owner.form("/settings", f"/settings/accounts/{account}")
    assert role_form.send(role="viewer", do="").status_code == 409

    recovered = local.browser(local.link("olga"))
    assert owner.get("/").status_code == 303
    local.time.advance(days=8)
    assert recovered.get("/people?q=a").headers["location"] == "/sign-in?next=%2Fpeople%3Fq%3Da"


def test_guessing_is_limited_and_the_limit_outlives_a_restart(local):
    local.browser()
    guesser = Browser(local.url, local.transport)
    statuses = [
        guesser.submit("/sign-in", name="Olga", password=f"guess {n}").status_code for n in range(7)
    ]
    assert statuses == [403] * 5 + [429] * 2
    local.restart()
    assert guesser.submit("/sign-in", name="Olga", password=PASSWORD).status_code == 429
    local.browser(local.link())
    guesser.do("/sign-in", name="Olga", password=PASSWORD)


def test_a_door_that_hangs_up_in_the_middle_of_a_message_leaves_no_traceback(console, tmp_path):
    door, message = ScriptedDoor(console, tmp_path / "front"), msgspec.msgpack.encode("a" * 64)
    head = (
        f"POST {protocol.PATH}/{protocol.VERSION}/model HTTP/1.1\r\n"
        f"Host: 127.0.0.1:{console.port}\r\n"
        f"Authorization: Bearer {link_security.bearer(door.syncer.client.pairing.secret)}\r\n"
        f"Content-Length: {len(message)}\r\n"
        "Expect: 100-continue\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", console.port), timeout=30) as connection:
        connection.sendall(head.encode())
        assert b"100 Continue" in connection.recv(1024)  # the console now waits for the message
        connection.sendall(message[: len(message) // 2])
    door.saw("denied", "unknown")
    assert len(console.get("events", event="denied")) == 1
    console.stop()  # it finishes every request first, so its output is whole
    assert "Traceback" not in console.output.read_text()


def test_names_stay_text(local):
    owner, name = local.browser(), "=1+1<script>alert(1)</script>{{7*7}}{0}'; --%"
    person = local.add(name, ADA, [1])
    door = local.call("POST", "doors", {"name": name})["id"]
    group = local.call("POST", "groups", {"name": name, "doors": [door], "hours": ["always"]})["id"]
    local.change(person, groups=[group])
    pages = [
        "/",
        "/people",
        f"/people/{person}",
        "/access",
        f"/access/{group}",
        "/doors",
        f"/doors/{door}",
    ]
    for path in (
        *pages,
        "/history?show=changes",
        "/import",
        str(httpx.URL("/access", params={"person": name})),
    ):
        assert "<script>alert" not in (text := owner.page(path))
        assert "&lt;script&gt;alert(1)&lt;/script&gt;{{7*7}}{0}" in text
    assert [each["name"] for each in local.get("people", q="%")] == [name]
    rows = list(csv.reader(io.StringIO(owner.page("/history.csv?show=changes"))))
    assert f"'{name}" in rows[-1] + rows[3] + rows[2] + rows[4]
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_slips_are_refused_and_change_nothing(local):
    ada = local.add("Ada Quillfeather")
    before = local.get("people")
    for method, path, body, status, words in [
        ("POST", "people", {"name": "Eve"}, 400, "consent"),
        ("POST", "people", {"name": "Eve", "consent": False}, 400, "agreed"),
        ("POST", "people", {"name": " \u200b", "consent": True}, 400, "name"),
        ("POST", "people", {"name": "ada  QUILLFEATHER", "consent": True}, 409, "taken"),
        ("POST", "people", {"name": "Eve", "consent": True, "groups": [2**70]}, 404, "group"),
        ("PATCH", f"people/{ada}", {"revoke": True}, 400, "revoke"),
        ("PATCH", f"people/{ada}", {"revoked": None}, 400, "revoked"),
        ("PATCH", f"people/{ada}", {"revoked": True, "ends": "31.12.2030"}, 400, "2027-03-01"),
        ("PATCH", f"people/{ada}", {"starts": "2030-01-02", "ends": "2030-01-01"}, 400, "before"),
        ("PUT", "groups/1", {"name": "x", "doors": [], "hours": ["9:00-5:00"]}, 400, "12-hour"),
        ("PATCH", "settings", {"timezone": "Europe/Berln"}, 400, "Europe/Berlin"),
        ("PATCH", "settings", {"risk": 0.5}, 400, "1 in 100"),
        ("GET", "events?since=yesterday", None, 400, "2027-03-01"),
        ("POST", "people", {"name": "x" * 2**21, "consent": True}, 413, "too much"),
    ]:
        response = local.api.request(method, path, json=body)
        assert (response.status_code, words in response.json()["detail"]) == (status, True), (
            response.text
        )
    assert local.get("people") == before
