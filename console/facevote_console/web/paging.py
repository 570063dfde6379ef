"""Lists that are shown a page at a time."""

from facevote_console.web.request import ConsoleRequest


def paging(request: ConsoleRequest, total: int, per_page: int) -> dict[str, int]:
    """Return what `ui.pages` needs. An offset past the end of the list gives its last page."""
    offset = request.number("offset")
    if offset >= total:
        offset = max(total - 1, 0) // per_page * per_page
    return {"offset": offset, "per_page": per_page, "total": total}
