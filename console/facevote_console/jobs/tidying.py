"""Letting go of what is no longer needed, and storing what a restart would lose."""

from facevote_console.site.core import Site


def tidy(site: Site) -> bool:
    """Return False if a backup keeps something that was deleted on the disk for now."""
    site.presence.forget_old_views()
    site.watchers.forget_old()
    site.revisions.holdings.store_lagging()
    site.folder.clear_abandoned()
    if site.is_untidy:
        site.forget_deleted()
    return not site.is_untidy


def rest_workers(site: Site) -> None:
    site.inspector.rest_if_idle()
    site.trainer.rest_if_idle()
