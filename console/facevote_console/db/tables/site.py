"""What every feature stores: single facts, and the record of changes."""

from sqlalchemy import JSON, Column, Float, Integer, MetaData, Table, Text
from sqlalchemy.types import NullType

metadata = MetaData()

FACTS = Table(
    "facts", metadata, Column("name", Text, primary_key=True), Column("value", NullType())
)

# Only `before`, `after` and `old_detail` may hold a name. An erasure empties them.
CHANGES = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("number", Integer),  # the site's count of changes, with this one
    Column("stamp", Float),
    Column("actor", Text),
    Column("kind", Text),
    Column("person", Text),
    Column("door", Text),
    Column("grp", Integer),
    Column("subject", Text),  # the id of anything else that it is about, such as a pass
    Column("before", JSON(none_as_null=True)),
    Column("after", JSON(none_as_null=True)),
    Column("old_sentence", Text),  # with the next, the words of a change from before format 3
    Column("old_detail", Text),
)
