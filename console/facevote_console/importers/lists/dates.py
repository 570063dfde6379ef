"""Reading dates as people and their programs write them."""

from enum import StrEnum


class DateOrder(StrEnum):
    DAY_FIRST = "day_first"
    MONTH_FIRST = "month_first"
