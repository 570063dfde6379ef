"""The lasting record of which forms were sent, so that none acts again after a restart."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import bindparam, delete, insert

from facevote_console.db.tables.forms import SENT_FORMS
from facevote_console.errors import AlreadySent, DiskFailure
from facevote_console.site.core import Site
from facevote_models.errors import FacevoteError

KEPT_FOR = 31 * 86400  # seconds; longer than the session that opened the form can last

ADD = insert(SENT_FORMS).prefix_with("OR IGNORE")
REMOVE = delete(SENT_FORMS).where(SENT_FORMS.c.fingerprint == bindparam("fingerprint"))
PRUNE = delete(SENT_FORMS).where(SENT_FORMS.c.stamp < bindparam("oldest"))


@contextmanager
def first_sending(site: Site, fingerprint: str) -> Iterator[None]:
    """Run the block only if this form was never sent. If the block refuses it, it counts as unsent.

    The form is recorded first, so a crash can lose what it asked for, but cannot do that twice.
    """
    with suppress(DiskFailure):  # a form that writes nothing must work on a full disk
        _record(site, fingerprint)
    try:
        yield
    except (FacevoteError, OSError):
        with suppress(DiskFailure), site.db.write():
            site.db.execute(REMOVE, {"fingerprint": fingerprint})
        raise


def signing_key(site: Site) -> str:
    """Return the key that tells this console's forms from another site's forgeries."""
    return site.db.fact("csrf")


def change_count(site: Site) -> int:
    """Return a number that grows with every change to the site."""
    return site.db.fact("number") or 0


def _record(site: Site, fingerprint: str) -> None:
    now = site.clock.stamp()
    with site.db.write():
        if not site.db.execute(ADD, {"fingerprint": fingerprint, "stamp": now}).rowcount:
            raise AlreadySent
        if site.clock.is_known():
            site.db.execute(PRUNE, {"oldest": now - KEPT_FOR})
