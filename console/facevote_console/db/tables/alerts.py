"""Who gets alerts, and the alerts that wait to be sent."""

from sqlalchemy import JSON, Boolean, Column, Float, Integer, Table, Text

from facevote_console.db.tables.site import metadata

# The names of facts.
LAST_EVENT, LAST_CHANGE = "alerted event", "alerted change"  # that were looked at for alerts
HEARD_UNTIL = "heard until"  # an event from before this time may have come before a restore
TOLD_EVACUATION = "alerted evacuation"  # the start of the last one that reached a recipient
REPORTED = "reported of doors"  # what has been recorded of each door, and still holds

RECIPIENTS = Table(
    "recipients",
    metadata,
    Column("id", Text, primary_key=True),
    Column("url", Text),  # it holds secrets
    Column("service", Text),  # with the next, all of the address that may be shown
    Column("targets", Text),
    Column("is_public", Boolean),
    Column("name", Text),
    Column("kinds", JSON),
    Column("doors", JSON(none_as_null=True)),  # None is every door, later ones too
    Column("hours", JSON),
    Column("pictures", Boolean),
    Column("version", Integer),  # it grows with each edit, so a restore keeps the later row
    Column("failure", Text),
    Column("is_tested", Boolean),  # its present address has taken a test or an alert
)

CHOSEN_PEOPLE = Table(
    "chosen_people",
    metadata,
    Column("recipient", Text, primary_key=True),
    Column("person", Text, primary_key=True),
)

# A row holds no words. They are made when it is sent, so they name nobody who has been erased.
WAITING_ALERTS = Table(
    "waiting_alerts",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("recipient", Text),
    Column("event", Integer),  # an alarm outlives its event, and other rows go with theirs
    Column("kind", Text),
    Column("code", Text),  # the event's, or the change's kind
    Column("door", Text),
    Column("person", Text),  # who arrived
    Column("happened", Float),
)
