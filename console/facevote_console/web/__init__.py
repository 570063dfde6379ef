"""The pages, the API and the doors' link. They parse, call the site, and show the result."""
