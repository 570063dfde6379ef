"""The site's people, with their photos, PINs and cards."""
