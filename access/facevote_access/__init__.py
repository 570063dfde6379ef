"""Who may come in. It is pure: it has no threads, files or clock of its own."""
