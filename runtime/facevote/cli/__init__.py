"""The `facevote` command, and what all its subcommands share."""
