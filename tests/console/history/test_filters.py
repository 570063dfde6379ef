"""Finding events and changes."""

import csv
import io
import itertools
from datetime import timedelta

import pytest
from bs4 import BeautifulSoup

from consoles import words_on
from facevote_access.protocol import Logged
from facevote_console.history import history, intake, tally
from facevote_console.history.history import Filter


@pytest.fixture
def owner(local):
    return local.owner()


@pytest.fixture
def front(local):
    return local.call("POST", "doors", {"name": "Front"})["id"]


def sheet(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_doors_filter_has_the_changes_to_who_may_use_it(local, front):
    vault = local.call("POST", "doors", {"name": "Vault"})["id"]
    rule = {"name": "Tellers", "doors": [vault], "hours": ["always"], "rests_on_holidays": True}
    other = local.call("POST", "groups", {**rule, "name": "Others", "doors": []})["id"]
    ada, ben = local.add("Ada"), local.add("Ben")
    newest = local.get("changes")[0]["id"]

    def doors_that_show(*call):
        nonlocal newest
        answer, found = local.call(*call), {}
        for name in ("Front", "Vault"):
            found[name] = [x for x in local.get("changes", door=name) if x["id"] > newest]
        newest = local.get("changes")[0]["id"]
        return [name for name, changes in found.items() if changes], answer

    shown, tellers = doors_that_show("POST", "groups", rule)
    assert shown == ["Vault"]
    guest = {"name": "Guest", "ends": "2030-01-08", "doors": [vault]}
    shown, given = doors_that_show("POST", "passes", guest)
    assert shown == ["Vault"]
    for call, expected in [
        (("DELETE", f"passes/{given['id']}"), ["Vault"]),
        (("PATCH", f"people/{ada}", {"groups": [1, tellers["id"]]}), ["Vault"]),
        (("PATCH", f"people/{ada}", {"groups": [1, tellers["id"], other]}), []),
        (("PATCH", f"people/{ada}", {"ends": "2031-01-01"}), ["Front", "Vault"]),
        (("PATCH", f"people/{ben}", {"revoked": True}), ["Front"]),
        (("POST", f"people/{ben}/pin", {}), ["Front"]),
        (("POST", "holidays", {"day": "2030-12-25", "name": "Christmas"}), ["Vault"]),
        (("PATCH", "settings", {"timezone": "Asia/Tokyo"}), ["Front", "Vault"]),
        (("PATCH", "settings", {"days": 91}), []),
        (("PATCH", f"doors/{front}", {"modes": {"card_and_pin": ["always"]}}), ["Front"]),
        (("PATCH", f"people/{ada}", {"groups": [1]}), ["Vault"]),
    ]:
        assert doors_that_show(*call)[0] == expected, call

    past = local.get("changes", door=vault)
    assert doors_that_show("DELETE", f"groups/{tellers['id']}")[0] == ["Vault"]
    kept = local.get("changes", door=vault)
    assert all(each in kept for each in past if each["kind"] != "holiday-added")


def test_changes_are_found_by_who_made_them_and_by_their_ids(local, owner):
    ada = local.add("Ada")
    local.time.advance(hours=1)
    owner.form(f"/people/{ada}", f"/people/{ada}/revoke").save()
    page = BeautifulSoup(owner.page("/history?show=changes&actor=Olga"), "html.parser")
    assert [words_on(str(x)) for x in page.select("ol.rows p:not(.hint)")] == ["Olga revoked Ada"]
    assert "the token “tests”" in [x["value"] for x in page.select("[name=actor] option")]
    exported = sheet(owner.get("/history.csv?show=changes&actor=Olga"))
    assert [each["what"] for each in exported] == ["revoked Ada"]

    (revoked,) = local.get("changes", actor="Olga")
    assert (revoked["kind"], revoked["person_id"]) == ("person-revoked", ada)
    assert local.get("changes", kind="person-revoked") == [revoked]
    assert local.get("changes", person="ada", since="2030-01-07T12:30") == [revoked]
    assert local.get("changes", person=ada, until="2030-01-07T12:30")[0]["kind"] == "person-added"
    assert local.get("changes", person="Nobody") == local.get("changes", door="Nowhere") == []

    group = local.call("POST", "groups", {"name": "G", "doors": [], "hours": ["always"]})["id"]
    assert [x["group_id"] for x in local.get("changes", group=group)] == [group]


def test_the_time_of_day_narrows_the_list_and_the_export(local, owner, front):
    local.call("PATCH", "settings", {"timezone": "Europe/Berlin"})
    times = [local.time.now - timedelta(seconds=x) for x in (7201, 7200, 3541, 3540)]
    events = [Logged(n, x, "denied", "new", f"number {n}", "") for n, x in enumerate(times)]
    intake.take(local.site, front, events)
    form = BeautifulSoup(owner.page("/history"), "html.parser").select_one("form.filters")
    typed = {"since": "2030-01-07", "since_time": "11:00"}
    typed |= {"until": "2030-01-07", "until_time": "12:00"}
    assert typed.keys() <= {each["name"] for each in form.select("input")}

    page = owner.get("/history", params=typed).text
    assert [n for n in range(4) if f"Number {n}" in page] == [1, 2]
    export = form.select_one("button[formaction]")["formaction"]  # it sends what is typed
    assert [x["reason"] for x in sheet(owner.get(export, params=typed))] == ["number 2", "number 1"]


@pytest.mark.parametrize(
    "query",
    [
        "since_time=08:00",
        "since=soon",
        "until=2030-01-07&until_time=25:00",
        "since=2030-01-08&until=2030-01-07",
        "person=Nobody",
    ],
)
def test_a_mistyped_filter_says_so_and_exports_nothing(owner, query):
    assert 'class="problem"' in owner.page(f"/history?{query}")
    assert owner.get(f"/history.csv?{query}").status_code in (400, 404)


def test_every_filter_reads_an_index_and_never_the_whole_table(local):
    now, db, statements = local.time.now, local.site.db.sqlite, []
    options = (None, "visit", "alarm"), *[(None, "x")] * 4, (None, now), (None, now)
    db.set_trace_callback(statements.append)
    for fields in itertools.product(*options):
        history.events(local.site, Filter(*fields), 50, before=1)
        tally.count_visits(local.site, Filter(*fields))
    db.set_trace_callback(None)
    queries = {each for each in statements if "FROM events" in each}
    assert len(queries) > 200
    for query in queries:
        plan = [step for *_, step in db.execute(f"EXPLAIN QUERY PLAN {query}")]
        assert "SCAN events" not in plan, query
