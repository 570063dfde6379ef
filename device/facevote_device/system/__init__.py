"""The clock, the service manager and the operating system."""
