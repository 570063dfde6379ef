"""Who may use which door, and when."""
