"""The door: cameras, tracking, policy, lock, audit log, MQTT and deployment."""
