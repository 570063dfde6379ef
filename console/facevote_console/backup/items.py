"""The things in a site that decide who gets in, or what is kept about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Table

from facevote_console.db.database import Row
from facevote_console.site.core import Site

GONE = object()  # the value of a field whose row has been deleted


class Item(NamedTuple):
    """One such thing, as in `Item("person-ends", person=id)`."""

    kind: str
    person: str | None = None
    door: str | None = None
    grp: int | None = None
    subject: str | None = None

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls(*(row[field] for field in cls._fields))


Values = dict[Item, Any]  # each as JSON can hold it


class Narrowing(NamedTuple):
    item: Item
    backup: Any
    kept: Any


@dataclass(frozen=True)
class Aspect:
    """One kind of item: how it is read and written, and which of two values is the stricter."""

    kind: str  # it is stored, so it never changes

    def read(self, site: Site) -> Values:
        raise NotImplementedError

    def value_in(self, values: Values, item: Item) -> Any:
        return values.get(item, GONE)

    def stricter(self, site: Site, ours: Any, theirs: Any) -> Any:
        """Return a value that allows no more than either. It is `ours` if that will do."""
        raise NotImplementedError

    def joined(self, narrowings: list[Narrowing]) -> list[Narrowing]:
        """Return these with any that an owner would see as one thing made into one."""
        return narrowings

    def label(self, site: Site, item: Item) -> str | None:
        """Return what to call the item's subject. It is never a person's or a guest's name."""
        return None

    def restrict(self, site: Site, item: Item, value: Any) -> bytes | None:
        """Store a stricter value, and return whatever `put_back` will need."""
        self.write(site, item, value)
        return None

    def put_back(self, site: Site, item: Item, value: Any, removed: bytes | None) -> None:
        """Store the backup's value. Raise Conflict, having changed nothing, if it cannot be."""
        self.write(site, item, value)

    def write(self, site: Site, item: Item, value: Any) -> None:
        raise NotImplementedError


@dataclass(frozen=True)
class TableAspect(Aspect):
    table: Table
    ids: Mapping[str, str]  # the column that holds each of an item's ids

    def id_columns(self) -> list[ColumnElement[Any]]:
        return [self.table.c[column].label(field) for field, column in self.ids.items()]

    def item(self, row: Row) -> Item:
        return Item(self.kind, **{field: row[field] for field in self.ids})

    def where(self, item: Item) -> list[ColumnElement[bool]]:
        return [self.table.c[column] == getattr(item, field) for field, column in self.ids.items()]
