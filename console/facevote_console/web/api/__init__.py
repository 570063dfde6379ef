"""The API. docs/api.md has examples."""

from facevote_console.web.api import access, doors, keys, people, site

MODULES = people, keys, access, doors, site
