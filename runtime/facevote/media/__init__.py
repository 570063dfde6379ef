"""Pictures and videos, however they were saved."""
