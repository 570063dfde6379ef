"""Every kind of thing that a restore can hold back. A new limit on access needs a line here."""

from collections.abc import Iterable

from facevote_console.backup import leavers, records, strictness
from facevote_console.backup.fields import (
    Field,
    InheritedLimits,
    Mode,
    Preference,
    Revocation,
    TokenRole,
)
from facevote_console.backup.holidays import Holiday
from facevote_console.backup.items import Aspect, Values
from facevote_console.backup.strictness import both, earlier_end, either, later_start, smaller
from facevote_console.db.tables.access import ADMISSIONS, GROUPS, MEMBERSHIPS, PASSES
from facevote_console.db.tables.alerts import RECIPIENTS
from facevote_console.db.tables.auth import ACCOUNTS, TOKENS
from facevote_console.db.tables.doors import DOORS
from facevote_console.db.tables.faces import KEPT_OUT, PHOTOS
from facevote_console.db.tables.history import WEBHOOKS
from facevote_console.db.tables.keys import KEYS
from facevote_console.db.tables.people import PEOPLE
from facevote_console.site.core import Site

PERSON, GROUP, DOOR, SUBJECT = {"person": "id"}, {"grp": "id"}, {"door": "id"}, {"subject": "id"}
BELONGING = {"person": "person", "subject": "id"}

# The time zone comes first, because every date is read in it.
KNOWN_TO_DOORS: tuple[Aspect, ...] = (
    Preference("timezone", "timezone", strictness.newer),
    Preference("snapshots", "snapshots", both),
    Preference("days", "days", smaller),
    Preference("snapshot-days", "snapshot_days", smaller),
    Preference("site-learns", "learns", both),
    Field("person-learns", PEOPLE, PERSON, "learns", both),
    Revocation("revoked", PEOPLE, PERSON, "revoked", either),
    Field("person-starts", PEOPLE, PERSON, "starts", later_start),
    Field("person-ends", PEOPLE, PERSON, "ends", earlier_end),
    records.Record("membership", MEMBERSHIPS, {"person": "person", "grp": "grp"}),
    records.Key("key", KEYS, BELONGING),
    Field("group-hours", GROUPS, GROUP, "hours", strictness.shared_hours, is_json=True),
    Field("group-starts", GROUPS, GROUP, "starts", later_start),
    Field("group-ends", GROUPS, GROUP, "ends", earlier_end),
    Field("group-rests", GROUPS, GROUP, "rests_on_holidays", either),
    records.Admission("admission", ADMISSIONS, {"door": "door", "grp": "grp"}),
    Holiday("holiday"),
    Field("pass-withdrawn", PASSES, SUBJECT, "withdrawn", either),
    Field("pass-used", PASSES, SUBJECT, "used", either),
    Field("lock-down", DOORS, DOOR, "locked_down", either),
    Mode("mode"),
    Field("infrared-with-pin", DOORS, DOOR, "infrared_with_pin", both),
    Field("infrared-face", DOORS, DOOR, "infrared_face", both),
    Field("way-out", DOORS, DOOR, "way_out", both),  # a wrong one takes people off a roll call
    Field("zone", DOORS, DOOR, "zone", strictness.shared_area, is_json=True),
    Field("may-stand-open", DOORS, DOOR, "may_stand_open", both),
    Field("open-hours", DOORS, DOOR, "unlock_hours", strictness.shared_hours, is_json=True),
    Field("first-person-in", DOORS, DOOR, "first_person_in", either),
    Field("on-fire", DOORS, DOOR, "on_fire", strictness.more_locked),
    InheritedLimits("inherited-limits", DOORS, DOOR),
)
# A token comes before its account, which would take it along unlisted.
KNOWN_ONLY_TO_SITES: tuple[Aspect, ...] = (
    Preference("risk", "risk", smaller),
    Preference("profile", "profile", strictness.deeper),
    Preference("leaver-days", "leaver_days", leavers.fewer_days),
    leavers.KeptFace("face-kept"),
    Field("consent", PEOPLE, PERSON, "consent", both),
    Field("declined", PEOPLE, PERSON, "declined", either),
    Field("pass-doors", PASSES, SUBJECT, "doors", strictness.shared_ids, is_json=True),
    records.Photo("photo", PHOTOS, BELONGING),
    records.KeptOutFace("kept-out", KEPT_OUT, SUBJECT),
    records.Token("token", TOKENS, SUBJECT),
    TokenRole("token-role", TOKENS, SUBJECT, "role", strictness.lower_role),
    records.Record("account", ACCOUNTS, SUBJECT),
    Field("account-role", ACCOUNTS, SUBJECT, "role", strictness.lower_role),
    records.Webhook("webhook", WEBHOOKS, SUBJECT),
    records.Recipient("recipient", RECIPIENTS, SUBJECT),
)
ASPECTS = {each.kind: each for each in (*KNOWN_TO_DOORS, *KNOWN_ONLY_TO_SITES)}


def read_values(site: Site, aspects: Iterable[Aspect]) -> Values:
    values: Values = {}
    for aspect in aspects:
        values |= aspect.read(site)
    return values
