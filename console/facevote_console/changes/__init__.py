"""The kinds of change, by feature, each with the words in which it is shown."""
