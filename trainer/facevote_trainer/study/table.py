"""Rows as a table for a terminal."""

from typing import Any

from facevote_trainer.study.protocol import Row

TOO_WIDE = ("map", "matrix")  # these are in the JSON and the plots
IN_PERCENT = ("accuracy", "std", "gain", "error_over_half")


def table(rows: list[Row]) -> list[str]:
    keys = list(dict.fromkeys(key for row in rows for key in row if key not in TOO_WIDE))
    cells = [[f"{key} %" if key in IN_PERCENT else key for key in keys]]
    cells += [[_cell(key, row.get(key)) for key in keys] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return ["  ".join(map(str.ljust, line, widths)).rstrip() for line in cells]


def _cell(key: str, value: Any) -> str:
    if value is None:
        return ""
    if key not in IN_PERCENT:
        return "/".join(map(str, value)) if isinstance(value, list) else str(value)
    if not isinstance(value, list):
        return f"{100 * value:.1f}"
    mean, low, high = value
    return f"{100 * mean:+.1f}" + ("" if low is None else f" [{100 * low:+.1f}, {100 * high:+.1f}]")
