"""What webhooks are told, in which order, and under which ids."""

import base64
import hmac
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from consoles import secret_on
from facevote_access.protocol import Logged
from facevote_console.backup import backups
from facevote_console.history import intake
from facevote_console.notifications import webhooks


class Answerer(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.received.append((self.headers, body))
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with HTTPServer(("127.0.0.1", 0), Answerer) as server:
        server.status, server.received = 200, []
        server.url = f"http://127.0.0.1:{server.server_port}/a-secret-path"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def front(local):
    return local.call("POST", "doors", {"name": "Front"})["id"]


def add_webhook(local, receiver, *topics):
    form = local.owner().form("/settings", "/settings/webhooks")
    return secret_on(form.save(url=receiver.url, topics=list(topics)))


def deliver(local, receiver):
    """Return the messages that were waiting, each with its `webhook-id`."""
    receiver.received.clear()
    for id in webhooks.ids(local.site):
        while webhooks.deliver_next(local.site, id):
            pass
    return [json.loads(body) | {"webhook-id": x["webhook-id"]} for x, body in receiver.received]


def refusal(local, row):
    local.time.advance(seconds=1)
    return Logged(row, local.time.now, "denied", "unknown", "", "")


def back_up(local, path):
    path.write_bytes(local.api.post("backup").content)
    return path


def restore(local, backup, is_site_lost):
    local.close()
    if is_site_lost:
        shutil.rmtree(local.root)
    backups.restore(backup, local.root, local.clock)
    local.start()


def test_changes_and_events_arrive_signed_and_in_order_after_a_failure(local, receiver, front):
    secret = add_webhook(local, receiver, "visit", "change")
    ada = local.add("Ada")
    intake.take(local.site, front, [refusal(local, 1)])
    local.time.advance(seconds=1)
    local.change(ada, revoked=True)

    receiver.status = 500
    (failed,) = deliver(local, receiver)
    assert "status 500" in local.owner().page("/settings")
    receiver.status = 200
    local.restart()
    added, refused, revoked = deliver(local, receiver)
    assert (added, added["kind"], refused["event"]) == (failed, "person-added", "denied")
    assert [revoked[key] for key in ("event", "kind", "actor", "person_id", "what")] == [
        *("change", "person-revoked", "the token “tests”", ada, "revoked Ada")
    ]
    for headers, body in receiver.received:
        signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
        mac = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
        assert headers["webhook-signature"] == "v1," + base64.b64encode(mac).decode()
    assert deliver(local, receiver) == []


def test_a_webhook_hears_only_of_its_topics_and_of_what_is_new(local, receiver, front):
    intake.take(local.site, front, [refusal(local, 1)])
    add_webhook(local, receiver, "visit")
    local.add("Ada")
    intake.take(local.site, front, [refusal(local, 2)], is_news=False)
    intake.take(local.site, front, [Logged(3, local.time.now, "opened", "contact", "", "")])
    assert deliver(local, receiver) == []
    intake.take(local.site, front, [refusal(local, 4)])
    local.time.advance(minutes=61)
    assert deliver(local, receiver) == []


def test_a_change_tells_nothing_erased_and_no_secret(local, receiver, front):
    add_webhook(local, receiver, "change")
    ada, ben = local.add("Ada Quillfeather"), local.add("Ben")
    local.change(ada, name="Ada Inkwell")
    local.call("DELETE", f"people/{ada}")
    local.call("POST", f"people/{ben}/cards", {"number": "98765432"})
    guest = local.call("POST", "passes", {"name": "Gus", "ends": "2030-01-08", "doors": [front]})
    token = secret_on(local.owner().form("/settings", "/settings/tokens").save(name="A script"))
    secret = add_webhook(local, receiver, "alarm")

    told = deliver(local, receiver)
    assert len(told) == 8
    assert [x["subject_id"] for x in told if x["kind"] == "person-erased"] == [ada]
    text = json.dumps(told)
    hidden = "Quillfeather", "Inkwell", "Gus", "a-secret-path", guest["code"], token, secret
    assert [each for each in hidden if each in text] == []
    assert not any("detail" in each for each in told)


@pytest.mark.parametrize("is_site_lost", [True, False])
def test_an_event_keeps_its_id_through_a_restore(local, receiver, front, tmp_path, is_site_lost):
    add_webhook(local, receiver, "visit")
    backup = back_up(local, tmp_path / "backup.zip")
    events = [refusal(local, row) for row in (1, 2, 3)]
    intake.take(local.site, front, events)
    ids = {each["time"]: each["webhook-id"] for each in deliver(local, receiver)}
    assert len(set(ids.values())) == 3

    restore(local, backup, is_site_lost)
    intake.take(local.site, front, [*events[1:], refusal(local, 4)])  # the door has pruned one
    *repeats, new = deliver(local, receiver)
    assert all(each["webhook-id"] == ids[each["time"]] for each in repeats)
    assert len(repeats) == 2 or not is_site_lost
    assert new["webhook-id"] not in ids.values()


@pytest.mark.parametrize("is_site_lost", [True, False])
def test_changes_after_a_restore_arrive_under_new_ids(local, receiver, tmp_path, is_site_lost):
    add_webhook(local, receiver, "change")
    backup = back_up(local, tmp_path / "backup.zip")
    for number in range(9):
        local.add(f"Person {number}")
    earlier = {each["webhook-id"] for each in deliver(local, receiver)}
    local.time.advance(minutes=1)
    restore(local, backup, is_site_lost)
    local.add("Ada")
    last = deliver(local, receiver)[-1]
    assert last["what"] == "added Ada" and last["webhook-id"] not in earlier
