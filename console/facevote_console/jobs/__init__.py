"""What a running console does by itself: training, comparing faces, alerts, webhooks, tidying."""

from facevote_console.jobs.schedule import Jobs

__all__ = ["Jobs"]
