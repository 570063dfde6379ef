"""Every kind of change, by its stored name."""

from facevote_console.changes import access, backup, doors, faces, kind, people, settings

KINDS = {
    each.name: each
    for module in (kind, people, access, doors, faces, settings, backup)
    for each in vars(module).values()
    if isinstance(each, kind.Kind)
}
