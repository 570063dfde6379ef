"""The rules of a door.toml, as groups."""

from datetime import UTC, datetime

import msgspec
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from consoles import words_on
from facevote_access.protocol import Revision
from facevote_access.redaction import name_hash
from facevote_access.revisions import site_policy
from facevote_console.importers import matching, rules
from facevote_console.people import people
from facevote_console.site.core import TERMINAL
from facevote_device.settings.policy import named_terms, usual_terms
from facevote_device.settings.schema import Access, Group, Rule, Settings

NAMES = ["Ada", "Ben", "Carl"]
HOURS = st.sampled_from(
    [None, [], ["always"], ["Mon-Fri 08:30-17:45"], ["Sun 22:00-02:00", "Tue 09:00-12:00"]]
)
STARTS = st.sampled_from([None, None, "2030-01-07", "2030-01-08T09:30:15", "2030-01-20T00:00:00Z"])
ENDS = st.sampled_from([None, None, "2030-01-14", "2030-01-15T10:00"])
SOME = st.lists(st.sampled_from(NAMES), unique=True)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    HOURS,
    st.dictionaries(
        st.sampled_from(["Members", "staff"]), st.builds(Group, HOURS, st.none(), ENDS, SOME)
    ),
    st.dictionaries(st.sampled_from(NAMES), st.builds(Rule, HOURS, STARTS, st.none())),
    st.lists(st.datetimes(datetime(2030, 1, 5), datetime(2030, 1, 23)), min_size=12, max_size=12),
)
def test_imported_rules_admit_exactly_whom_they_did(site, usual, groups, own, moments):
    toml = Settings(
        access=Access("Europe/Berlin", ["always"] if usual is None else usual),
        groups=groups,
        people=own,
    )
    door = matching.door_named(site, TERMINAL, "Front")
    rules.import_rules(site, TERMINAL, door, toml, NAMES, set())
    policy = site_policy(
        msgspec.msgpack.decode(site.revisions.current().issue(door).data, type=Revision)
    )
    for name in NAMES:
        terms = named_terms(toml).get(name_hash(name), usual_terms(toml))
        for when in (each.replace(tzinfo=UTC) for each in moments):
            objection = policy.objection(people.named(site, name)["id"], when)
            assert bool(objection) == bool(terms.objection(when, site.zone))


def test_a_doors_files_are_imported_together_or_not_at_all(local):
    config = "door.toml", '[access]\nhours = ["Tue"]\n[modes]\ncard_and_pin = ["always"]\n'
    owner = local.owner()
    refused = owner.form("/import", "/import/door").send({"rules": config, "log": ("my.db", "?")})
    assert refused.status_code == 400 and "my.db" in words_on(refused.text)
    assert local.get("doors") == []

    assert owner.form("/import", "/import/door").send({"rules": config}).status_code == 303
    assert [each["modes"] for each in local.get("doors")] == [{"card_and_pin": ["always"]}]
    assert [each["hours"] for each in local.get("groups")] == [["Tue 00:00-24:00"]]
    kinds = {each["kind"] for each in local.get("changes")}
    assert kinds >= {"rules-imported", "group-changed", "mode-changed"}
