"""The API. docs/api.md has examples."""

from facevote_console.web.api import access, doors, people, site

MODULES = people, access, doors, site
