"""Alerts on people's phones and in their mail. `queueing` and then `outbox` carry each one."""
