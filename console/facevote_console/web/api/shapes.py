"""What all calls share."""

from functools import partial
from typing import Annotated, Generic, TypeVar

from litestar.openapi import ResponseSpec
from litestar.params import QueryParameter
from msgspec import Struct

from facevote_console.web import routes

Item = TypeVar("Item")
Limit = Annotated[int, QueryParameter(ge=1, le=1000)]
Number = Annotated[int, QueryParameter(ge=0, le=2**53)]
Moment = Annotated[
    str | None, QueryParameter(description="ISO 8601; with no offset, in the site's zone")
]


class Problem(Struct):
    status_code: int
    detail: str
    field: str | None


class Items(Struct, Generic[Item]):
    items: list[Item]
    next: int | None = None  # the `offset` or `before` of the next page


PROBLEMS = {
    400: "What was sent is wrong",
    401: "No token, or an unknown one",
    403: "The token's role may not do this",
    404: "No such thing",
    409: "It does not fit the site as it is",
    413: "Too large",
    503: "It cannot be done just now",
    507: "The disk cannot be written; nothing was changed",
}
REFUSALS = {
    status: ResponseSpec(Problem, description=text, generate_examples=False)
    for status, text in PROBLEMS.items()
}
api = partial(routes.call, responses=REFUSALS)
