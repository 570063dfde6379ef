"""The roll call, of which there is at most one, and what people have marked on it."""

from sqlalchemy import Boolean, Column, Float, Integer, Table, Text

from facevote_console.db.tables.site import metadata

ROLL_CALLS = Table(
    "roll_calls",
    metadata,
    Column("id", Text, primary_key=True),
    Column("began", Float),
    Column("began_by", Text),
    Column("alarm", Float),  # whoever leaves from then on stays on the list
    Column("last_event", Integer),  # as it began
    Column("used", Float),  # when it was last begun or marked
    Column("last_change", Integer),  # as it began
    Column("in_evacuation", Boolean),  # it began during one, or just after
)

# Whoever has a mark stays on the list, whatever the doors say.
ROLL_MARKS = Table(
    "roll_marks",
    metadata,
    Column("roll_call", Text, primary_key=True),
    Column("key", Text, primary_key=True),  # as `history/visitors.py` makes it
    Column("person", Text),
    Column("name", Text),  # of anyone who is not one of the site's people
    Column("added_by", Text),
    Column("ticked", Float),
    Column("ticked_by", Text),
    Column("last_event", Integer),  # as it was ticked
)
