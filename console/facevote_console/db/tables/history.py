"""The doors' events, and the webhooks that hear of them."""

from sqlalchemy import Boolean, Column, Float, Integer, Table, Text

from facevote_console.db.tables.site import metadata

EVENTS = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("door", Text),
    Column("row", Integer),
    Column("time", Text),
    Column("stamp", Float),  # `time`, or when it came if that cannot be true
    Column("topic", Text),
    Column("event", Text),
    Column("code", Text),
    Column("reason", Text),
    Column("person", Text),
    Column("nearest", Text),
    Column("name", Text),  # a guest's, or of someone whom the site does not have
    Column("nearest_name", Text),
    Column("other_id", Text),  # the door's id for that name: a pass's, or one that a restore forgot
    Column("received", Float),  # 0 if it was imported
    Column("score", Float),
    Column("model", Text),
    Column("replay", Boolean),
    Column("frame", Integer),
    Column("is_repeat", Boolean),  # an alarm that its door says it had sent before a restore
    Column("way_out", Boolean),  # a grant at a way out, which means that the person left
)

WEBHOOKS = Table(
    "webhooks",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text),
    Column("secret", Text),
    Column("topics", Text),
    Column("sent", Integer),  # the last event that is dealt with
    Column("failure", Text),
    Column("sent_change", Integer),  # the last change that is dealt with
)
