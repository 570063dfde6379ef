"""Today's console opens the first console's site, and restores its backup."""

import base64
import copy
import hmac
import json
import shutil
from contextlib import contextmanager
from datetime import datetime

import pytest
from msgspec import msgpack

from consoles import PASSWORD, Browser, Console, photo, traces, words_on
from released.comparing import assert_holds
from released.full_site import ACCOUNTS, FORMER_NAME, NAME, exported, row_counts
from support import run, wait_until

# Where a later schema keeps a released table's rows, if that is under another name.
RENAMED_TABLES = {}
ENDED_BY_A_RESTORE = ("sessions", "links")


class Opened(Console):
    """Today's console with the released owner's token. It makes none, as that is a change."""

    def __init__(self, root, token, is_restored):
        self.token, self.is_restored = token, is_restored
        super().__init__(root)

    def run(self, *arguments):
        return self.token if arguments[0] == "token" else super().run(*arguments)


@contextmanager
def opened(site, folder, how):
    if how == "restored":
        run("restore", site.backup, folder / "site")
    else:
        shutil.copytree(site.root, folder / "site")
    with Opened(folder / "site", site.tokens["owner"], how == "restored") as console:
        yield console


@pytest.fixture(scope="module", params=["upgraded", "restored"])
def untouched(request, released_site, tmp_path_factory):
    """For tests that only read."""
    with opened(released_site, tmp_path_factory.mktemp("untouched"), request.param) as console:
        yield console


@pytest.fixture(scope="module", params=["upgraded", "restored"])
def console(request, released_site, tmp_path_factory):
    """For tests that change it, each in a part that no other looks at."""
    with opened(released_site, tmp_path_factory.mktemp("used"), request.param) as console:
        yield console


def signed_in(console, name):
    browser = Browser(console.url)
    assert browser.submit("/sign-in", name=name, password=PASSWORD).status_code == 303
    return browser


def test_the_released_site_has_something_of_everything(released_site):
    said = released_site.said

    def values(path, key):
        return {each[key] for each in said[path]["items"]}

    assert [table for table, count in released_site.rows.items() if not count] == []
    assert values("passes", "state") == {"valid", "used", "withdrawn", "not started"}
    assert values("doors", "state") == {"paired", "waiting"}
    assert values("people", "pending") == {0, 1}
    assert len(values("groups", "owner")) >= 3
    codes = set().union(*(values(path, "code") for path in said if "/access" in path))
    assert codes >= {None, "revoked", "not-started", "expired", "outside-hours", "locked-down"}
    assert codes >= {"holiday", "no-access"}


def corrected(old, new):
    """The release said yes for someone who lacked what the door asks for. Its door said no."""
    if old["allowed"] and new["lacks"] and new["code"] in ("no-credential", "second-factor"):
        return old | {"allowed": False, "code": new["code"]}
    return old


def without_card_digits(old):
    """The release told a card's last digits, which are no longer kept."""
    if isinstance(old, list):
        return [*map(without_card_digits, old)]
    if isinstance(old, dict):
        return {key: without_card_digits(x) for key, x in old.items() if key != "ending"}
    return None if str(old).startswith("it ends in ") else old


def test_the_api_says_the_same(untouched, released_site):
    for path, old in released_site.said.items():
        new = untouched.call("GET", path)
        if path == "changes" and untouched.is_restored:
            assert new["items"].pop(0)["what"] == "put back a backup"
        if "/access" in path:
            old = {"items": [*map(corrected, old["items"], new["items"])]}
        assert_holds(new, without_card_digits(old), path)


def test_no_table_lost_a_row(untouched, released_site):
    now = row_counts(untouched.root)
    for table, count in released_site.rows.items():
        if untouched.is_restored and table in ENDED_BY_A_RESTORE:
            assert now[RENAMED_TABLES.get(table, table)] == 0
        else:
            assert now[RENAMED_TABLES.get(table, table)] >= count, table
    assert untouched.sql("PRAGMA integrity_check") == [("ok",)]
    assert untouched.sql("PRAGMA foreign_key_check") == []


def test_passwords_and_tokens_keep_their_roles(console, released_site):
    for name, role in ACCOUNTS.items():
        allowed = [True, role != "viewer", role == "owner"]
        browser, api = signed_in(console, name), console.client(released_site.tokens[role])
        pages = "/people", "/review", f"/doors/{released_site.doors['Waiting'].id}/aim"
        assert [browser.get(page).is_success for page in pages] == allowed
        calls = "people", f"people/{released_site.people['Noor']}/keys", "settings"
        assert [api.get(call).is_success for call in calls] == allowed
    assert console.client(released_site.withdrawn_token).get("people").status_code == 401


def test_sessions_and_links_outlive_an_upgrade_but_not_a_restore(console, released_site):
    works = not console.is_restored
    for cookies in released_site.cookies.values():
        browser = Browser(console.url)
        browser.cookies = cookies
        assert browser.get("/people").is_success == works
    links = released_site.links
    assert [Browser(console.url).get(link).is_success for link in links.values()] == [works] * 2
    if works:
        console.browser(links["password"])
        signed_in(console, "Pia")
        files = {"file": ("me.png", photo(21))}
        Browser(console.url).do(links["enrol"], files=files, consent="1")
        assert console.get(f"people/{released_site.people['Ines']}")["pending"] == 1
        copy.copy(released_site.doors["Waiting"]).pair(console, released_site.pairing_code)


def test_the_pages_show_it(console, released_site):
    owner, said = signed_in(console, "Olga"), released_site.said
    for kind, page in (("people", "people"), ("doors", "doors"), ("groups", "access")):
        for each in said[kind]["items"]:
            assert each["name"] in words_on(owner.page(f"/{page}/{each['id']}"))
    for page in ("/", "/history", "/passes", "/review", "/access", "/settings"):
        owner.page(page)


def test_an_export_has_the_same_photos_snapshots_and_visits(console, released_site):
    new, old = exported(console, released_site.people["Ada"]), dict(released_site.export)
    about = json.loads(new["about.json"])
    del about["changes"][0]  # this export
    assert_holds(about, without_card_digits(json.loads(old.pop("about.json"))))
    assert_holds(new, old)


def test_the_webhook_gets_what_it_was_owed_under_its_old_secret(released_site, tmp_path):
    receiver = released_site.receiver
    before = len(receiver.received)
    with opened(released_site, tmp_path, "upgraded"):
        headers, body = wait_until(lambda: receiver.received[before:])[0]
    assert json.loads(body)["code"] == "forced-open"
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    key = base64.b64decode(released_site.webhook_secret.removeprefix("whsec_"))
    signature = base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
    assert headers["webhook-signature"] == f"v1,{signature}"


@pytest.mark.parametrize("how", ["upgraded", "restored"])
def test_paired_doors_are_told_the_same(released_site, tmp_path, how):
    """A revision has what no call shows: the digests of keys and passes, and who was erased."""
    with opened(released_site, tmp_path, how) as console:
        for name, old in released_site.revisions.items():
            door = released_site.doors[name]
            new = msgpack.decode(door.offered(console))
            if name == "Shed":  # it is unpaired, and must take no unlock over MQTT either
                old = old | {"is_locked_down": True}
            else:
                assert door.post(console, "model", new["model"]).content
            if how == "restored":  # a backup holds no model, so they are trained again
                new["model"] = old["model"]
            for member in new["members"]:  # a released door ignores these last fields
                numbered, is_face_withheld = member.pop(), member.pop()
                assert (is_face_withheld, numbered) == (False, 0)
            assert_holds(new, old, name)

        front, (old, *_) = released_site.doors["Front"], console.get("events")
        front.log(console, 100, "alarm", "forced-open", time=datetime.fromisoformat(old["time"]))
        front.log(console, 101, "exit", "exit-button")
        added, last, *_ = console.get("events")
        assert (added["code"], added["door"], last) == ("exit-button", "Front door", old)
        assert len(console.get("events", code="forced-open")) == 1


@pytest.mark.parametrize("how", ["upgraded", "restored"])
def test_erasing_cascades_and_strikes_out_a_former_name(released_site, tmp_path, how):
    ada, said = released_site.people["Ada"], released_site.said
    names = [name.encode() for name in (FORMER_NAME, NAME)]
    faces = [data for name, data in released_site.export.items() if "/" in name]
    with opened(released_site, tmp_path, how) as console:
        assert all(traces(console.root, name) for name in names)
        before = row_counts(console.root)
        console.call("DELETE", f"people/{ada}")

        after = row_counts(console.root)
        for table in ("keys", "photos", "thumbnails", "memberships", "snapshots", "answers"):
            table = RENAMED_TABLES.get(table, table)
            assert after[table] < before[table], table
        assert console.sql("PRAGMA foreign_key_check") == []
        for path, key in (("people", "id"), ("groups", "owner")):
            others = [x["id"] for x in said[path]["items"] if x[key] != ada]
            assert [each["id"] for each in console.get(path)] == others
        events = said["events"]["items"]
        others = [x["id"] for x in events if x["person_id"] != ada and x["person"] != FORMER_NAME]
        assert [each["id"] for each in console.get("events")] == others
        assert len(console.get("events", event="fault")) == 1  # it stays, less her name

        changes = {each["id"]: each for each in console.get("changes")}
        for old in said["changes"]["items"]:
            if old["person_id"] == ada:
                what = old["what"].replace(NAME, "someone (erased since)")
                old = old | {"what": what, "detail": None, "person_id": None}
            assert_holds(changes[old["id"]], without_card_digits(old))
        wait_until(lambda: not traces(console.root, *names, *faces), pause=0.2)
        assert ada in msgpack.decode(released_site.doors["Front"].offered(console))["erased"]
