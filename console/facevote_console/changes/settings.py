"""Changes to accounts, tokens, webhooks and preferences."""

from facevote_console.changes.kind import Fields, Kind


def _name(before: Fields, after: Fields) -> str:
    return {**before, **after}["name"]


def _name_and_role(before: Fields, after: Fields) -> str:
    return f"{after['name']}, as {after['role']}"


def _new_role(before: Fields, after: Fields) -> str:
    return f"{before['name']}, from {before['role']} to {after['role']}"


def _token(before: Fields, after: Fields) -> str:
    return f"{after['name']}, with the rights of {after['role']}s"


def _host(before: Fields, after: Fields) -> str:
    return {**before, **after}["host"]


def _settings(before: Fields, after: Fields) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')}: {setting_in_words(name, value)} "
        f"(was {setting_in_words(name, before[name])})"
        for name, value in after.items()
    )


def setting_in_words(name: str, value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if name == "leaver_days" and value is None:
        return "never"
    if name == "learns" and value is None:
        return "not chosen"
    if name == "risk" and isinstance(value, float):
        return f"1 in {round(1 / value):,}"
    return str(value)


ACCOUNT_ADDED = Kind("account-added", "added an account", _name_and_role)
ACCOUNT_CHANGED = Kind("account-changed", "changed the role of an account", _new_role)
ACCOUNT_REMOVED = Kind("account-removed", "removed an account", _name)
PASSWORD_LINK_MADE = Kind("password-link-made", "made a link for a new password", _name)
PASSWORD_SET = Kind("password-set", "set their password")

TOKEN_MADE = Kind("token-made", "made a token", _token)
TOKEN_WITHDRAWN = Kind("token-withdrawn", "withdrew a token", _name)
TOKEN_ENDED = Kind("token-ended", "ended a token whose maker's account was removed", _name)
TOKEN_DEMOTED = Kind("token-demoted", "lowered a token's rights to its maker's", _new_role)

WEBHOOK_ADDED = Kind("webhook-added", "added a webhook", _host)
WEBHOOK_REMOVED = Kind("webhook-removed", "removed a webhook", _host)

SETTINGS_CHANGED = Kind("settings-changed", "changed the settings", _settings)
