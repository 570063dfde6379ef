"""Setting up recipients. Nothing here sends: an address is only read."""

import random

import pytest

from consoles import words_on
from facevote_console.errors import Refused
from facevote_console.limits import MAX_RECIPIENTS
from facevote_console.notifications.alerts import addresses
from restores import accept, back_up, held, restore
from support import refusal

OWN = "ntfy://olga:hunter2@127.0.0.1:9/secret-topic?mode=private"
MAIL = "mailto://127.0.0.1:9?from=doors@localhost"


def add(console, url=OWN, **choices):
    return console.call("POST", "alerts", {"url": url, **choices})["id"]


@pytest.mark.parametrize(
    ("url", "name", "is_public"),
    [
        (OWN, "ntfy at 127.0.0.1", False),
        ("ntfy://nas.local/doors", "ntfy at nas.local", False),
        ("ntfy://[::1]:8080/doors", "ntfy at ::1", False),
        ("json://nas/hook", "JSON at nas", False),
        ("mailto://office.test?smtp=127.0.0.1&from=a@office.test", "E-Mail at 127.0.0.1", False),
        ("ntfy://doors", "ntfy at ntfy.sh", True),
        ("ntfy://localhost/doors?mode=cloud", "ntfy at ntfy.sh", True),
        ("ntfys://ntfy.example.org/doors", "ntfy at ntfy.example.org", True),
        ("mailtos://a:b@example.org", "E-Mail at example.org", True),
        ("tgram://123456789:abcdefg_hijklmnop/100", "Telegram", True),
        ("mailgun://desk@office.local/secret", "Mailgun", True),
    ],
)
def test_an_address_is_public_unless_it_is_known_to_be_near(url, name, is_public):
    assert addresses.describe(url)[:2] == (name, is_public)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("ntfy://127.0.0.1:9/front door", "no spaces"),
        ("ntfy://127.0.0.1:9/front\N{NO-BREAK SPACE}door", "no spaces"),
        (f"{MAIL}&too=desk@localhost", "option of the address is unknown"),
        (f"{MAIL}&to=ok@localhost,desk", "each mailbox in full"),
        (f"{MAIL}&to=desk", "each mailbox in full"),
        (f"{MAIL}&to=ok@localhost&cc=desk", "each mailbox in full"),
        (f"{MAIL}&to=ok@localhost&to=desk@localhost", "in one list"),
        ("mailto://127.0.0.1:9?to=desk@localhost", "like mailtos://"),
        ("desk@localhost", "like mailtos://"),
        ("tgram://123", "like tgram://"),
    ],
)
def test_a_mistyped_address_is_refused_with_fitting_advice(url, words):
    with pytest.raises(Refused, match=words):
        addresses.describe(url)


def test_the_page_says_where_an_address_delivers(local):
    owner = local.owner()
    for url, targets in {
        f"{MAIL}&user=a&pass=b%20c&to=a@b.io,c@d.io&bcc=e@f.io": "a@b.io, c@d.io, e@f.io",
        MAIL: "doors@localhost",
        "ntfy://127.0.0.1:9/secret%20topic": "2 topics",
    }.items():
        page = words_on(owner.form("/alerts").save(url=url))
        assert f"It delivers to {targets}." in page and "secret" not in page
        assert local.get("alerts")[-1]["targets"] == targets


def test_a_mangled_address_is_read_or_refused_and_never_crashes():
    chance = random.Random(25)
    for _ in range(200):
        letters = list(chance.choice([OWN, "mailto://a:b@127.0.0.1?to=c@d.test", "json://[::1]/a"]))
        for _ in range(3):
            letters[chance.randrange(len(letters))] = chance.choice(["", *":/@?&=%[], \n\0é"])
        try:
            assert addresses.describe("".join(letters)).name
        except Refused as error:
            assert error.field == "url"


def test_the_api_has_defaults_hides_the_address_and_refuses_what_would_send_nothing(local):
    id, ada = add(local), local.add("Ada")
    (shown,) = local.get("alerts")
    assert (shown["id"], shown["kinds"]) == (id, ["alarm", "offline", "fault"])
    assert (shown["doors"], shown["hours"], shown["pictures"]) == (None, ["always"], False)
    owner = local.owner()
    everywhere = [shown, local.get("changes"), owner.page("/alerts"), owner.page(f"/alerts/{id}")]
    assert not any(secret in str(everywhere) for secret in ("hunter2", "secret-topic"))

    urls = "", "doors", "nothing://a", "ntfy://127.0.0.1:9", f"{OWN} {OWN}", OWN + "a" * 2000
    for wrong in (
        *({"url": url} for url in urls),
        {"kinds": []},
        {"kinds": ["alarms"]},
        {"kinds": ["arrival"]},
        {"kinds": ["arrival"], "people": ["nobody"]},
        {"people": [ada]},
        {"doors": []},
        {"doors": ["nowhere"]},
        {"hours": []},
        {"hours": ["9:00-5:00"]},
        {"picture": True},
    ):
        answer = local.api.post("alerts", json={"url": OWN} | wrong)
        assert answer.status_code == 400 and "hunter2" not in answer.text, wrong
    assert local.api.post("alerts", json={"url": OWN}).status_code == 409
    for number in range(1, MAX_RECIPIENTS):
        add(local, f"json://127.0.0.1:9/{number}")
    assert local.api.post("alerts", json={"url": OWN, "kinds": ["ring"]}).status_code == 409


def test_the_page_takes_a_public_service_only_on_the_owners_word(local):
    owner = local.owner()
    refused = owner.form("/alerts").send(url="ntfy://doors")
    assert refused.status_code == 400 and "ntfy.sh is a public service" in refused.text
    assert local.get("alerts") == []
    assert "This is a public service" not in owner.form("/alerts").save(url=OWN)
    page = owner.form("/alerts").save(url="ntfy://doors", public="on")
    assert "This is a public service" in page and "guesses the topic" in page


def test_an_old_form_changes_only_what_was_edited(local, front):
    id, ada, owner = add(local, pictures=True), local.add("Ada"), local.owner()
    old, older = owner.form(f"/alerts/{id}"), owner.form(f"/alerts/{id}")
    edits = {"pictures": False, "kinds": ["alarm", "ring"], "name": "<b>Desk"}
    local.call("PATCH", f"alerts/{id}", edits)
    kinds = [*old.fields["kinds"], "arrival"]
    page = old.save(kinds=kinds, person="ada", doors=front.id, sunday="")
    (now,) = local.get("alerts")
    assert (now["pictures"], now["kinds"]) == (False, ["alarm", "ring", "arrival"])
    assert (now["doors"], now["people"]) == ([front.id], [ada])
    assert now["hours"] == ["Mon-Sat 00:00-24:00"] and "&lt;b&gt;Desk" in page
    assert older.send(name="Another").status_code == 409

    owner.form(f"/alerts/{id}").save(kinds=["alarm"], doors=[])
    assert [(x["doors"], x["people"]) for x in local.get("alerts")] == [(None, [])]
    owner.form(f"/alerts/{id}", f"/alerts/{id}/remove").save()
    assert local.get("alerts") == [] and "removed a recipient" in local.get("changes")[0]["what"]


def test_now_says_where_and_when_nobody_would_hear_of_an_alarm(local, front, back):
    owner = local.owner()

    def now():
        return words_on(owner.page("/"))

    add(local, kinds=["ring"])
    assert "Nobody would hear of an alarm, unless" in now()
    add(local, doors=[front.id])
    assert "Nobody would hear of an alarm at Back door." in now()
    add(local, hours=["daily 08:00-18:00"])
    assert "At some hours, nobody would hear of an alarm at Back door." in now()
    night = add(local, hours=["daily 18:00-08:00"])
    assert "would hear" not in now()
    local.sql("UPDATE recipients SET failure = 'it is away' WHERE id = ?", night)
    assert "At some hours" in now() and "Alerts to ntfy at 127.0.0.1 are failing." in now()


def test_a_restore_brings_back_no_recipient_and_no_pictures(local):
    kept, removed = add(local, pictures=True), add(local, "json://127.0.0.1:9/former", name="Desk")
    older = back_up(local)
    local.call("PATCH", f"alerts/{kept}", {"pictures": False})
    local.call("DELETE", f"alerts/{removed}")
    ada = local.add("Ada")  # whom the backup lacks
    later = add(local, "json://127.0.0.1:9/later", kinds=["arrival"], people=[ada])
    restore(local, older)
    assert {x["id"]: x["pictures"] for x in local.get("alerts")} == {kept: False, later: False}
    assert held(local) == [("recipient", "")]
    assert "Desk (JSON at 127.0.0.1)" in str(
        [x for x in local.get("changes") if x["kind"] == "recipient-removed"]
    )
    assert "Alerts to Desk (JSON at 127.0.0.1)" in words_on(local.owner().page("/restore"))
    accept(local)
    assert {x["id"] for x in local.get("alerts")} == {kept, removed, later}


@pytest.mark.parametrize("url", ["doors.test", "https://doors.test/x", "http://a:b@doors.test"])
def test_a_public_url_is_only_a_scheme_and_a_host(tmp_path, url):
    assert "--public-url" in refusal("serve", tmp_path / "site", "--public-url", url)
