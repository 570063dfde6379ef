"""A week's hours day by day, as a grid shows them."""

import re

from facevote_access.hours import DAYS, HoursError, parse_hours, week_in_words
from facevote_console.errors import Refused
from facevote_models.names import printable


def read_week(typed: dict[str, str]) -> list[str]:
    """From the times that were typed for each day, such as "8-12, 13:00-17:30"."""
    minutes = 0
    for day in DAYS:
        text = typed[day].lower().replace("all day", "0:00-24:00").replace(" to ", "-")
        text = re.sub(r"(?<=\d)\.(?=\d\d)", ":", text)
        text = re.sub(r"(?<![\d:])(\d\d?)(?![\d:])", r"\1:00", text)
        for span in filter(str.strip, re.split("[,;]", text)):
            try:
                if not span.strip()[0].isdigit():
                    raise HoursError(span, "")
                minutes |= parse_hours((f"{day[:3]} {span}",)).minutes
            except HoursError as error:
                is_ambiguous = error.readings is not None
                advice = " or ".join(error.readings or ["08:00-18:00"])
                problem = "could mean two things" if is_ambiguous else "is not a span of hours"
                given = printable(span.strip())[:40]
                raise Refused(f"{day.title()}: “{given}” {problem}. Write {advice}.", day) from None
    return week_in_words(minutes)
