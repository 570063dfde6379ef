"""Changes to groups, holidays and guest passes."""

from facevote_console.changes.kind import Kind

PASS_ERASED = Kind("pass-erased", "erased a guest pass")
