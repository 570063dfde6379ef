"""Every kind of change, by its stored name."""

from importlib import import_module
from pkgutil import iter_modules

from facevote_console import changes
from facevote_console.changes.kind import Kind

KINDS = {
    each.name: each
    for module in iter_modules(changes.__path__, f"{changes.__name__}.")
    for each in vars(import_module(module.name)).values()
    if isinstance(each, Kind)
}
