"""A door's link to its console. The door calls, opens no port, and never waits to decide."""
