"""Which of a form's fields someone types in. A page that refuses the form shows only those."""

import re

FIELD = re.compile(r"<(?:input|textarea)\b[^>]*>")
NOT_TYPED = re.compile(r'\stype="(?:hidden|checkbox|radio|file|submit)"')
NAME = re.compile(r'\sname="([^"]*)"')


def typed_fields(form: str) -> str:
    """Return their names, parted by spaces. In a template's output, users' text is escaped."""
    typed = (field for field in FIELD.findall(form) if not NOT_TYPED.search(field))
    return " ".join(dict.fromkeys(name for field in typed for name in NAME.findall(field)))
