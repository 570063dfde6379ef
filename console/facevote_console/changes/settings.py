"""Changes to accounts, tokens, webhooks and preferences."""

from facevote_console.changes.kind import Kind

PASSWORD_SET = Kind("password-set", "set their password")
