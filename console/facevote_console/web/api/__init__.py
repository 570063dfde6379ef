"""The API. docs/api.md has examples."""
