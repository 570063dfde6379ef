"""Doors, the devices that they had before, and what lagging doors are still obeying."""

from sqlalchemy import Boolean, Column, Float, Integer, LargeBinary, Table, Text

from facevote_console.db.tables.site import metadata

DOORS = Table(
    "doors",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text),
    Column("key", Text),
    Column("state", Text),  # waiting, then paired, then unpaired
    Column("code", Text),
    Column("code_expires", Float),
    Column("secret", LargeBinary),
    Column("bearer", Text),
    Column("locked_down", Boolean),
    Column("zone", Text),
    Column("model", Text),
    Column("modes", Text),
    Column("infrared_with_pin", Boolean),
    Column("seen", Float),
    Column("version", Text),
    Column("has_revision", Text),
    Column("has_model", Text),
    Column("must_reconcile", Boolean),
    Column("infrared_face", Boolean),
    Column("rings_for_waiting", Boolean),
    Column("way_out", Boolean),
    Column("abilities", Text),  # as it last reported them
    Column("own_rules", LargeBinary),  # what its device refuses by itself, as OwnRules
    Column("own_digest", Text),  # of the last OwnRules that it sent
    Column("inherited_rules", LargeBinary),  # the OwnRules of its former devices, taken together
    Column("may_stand_open", Boolean),  # the owner's word about its lock
    Column("unlock_hours", Text),
    Column("first_person_in", Boolean),
    Column("on_fire", Text),
    Column("locked_at", Float),  # when its hold and its period of open hours were last ended
)

# A device keeps its secret when another takes its place, but only to be told to admit nobody.
REPLACED_DEVICES = Table(
    "replaced_devices",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("door", Text),
    Column("bearer", Text),
    Column("secret", LargeBinary),
)

HELD_REVISIONS = Table(
    "held_revisions",
    metadata,
    Column("door", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("data", LargeBinary),  # with no names; None if the console does not know it
)
