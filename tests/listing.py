"""Sending lists of people to a console, as a script would."""


def send(console, text, **choices):
    """Return the API's response to a list."""
    file = "people.csv", text.encode() if isinstance(text, str) else text
    return console.api.post("people/import", files={"file": file}, params=choices)


def imported(console, text, **choices):
    response = send(console, text, **choices)
    assert response.status_code == 200, response.text
    return response.json()


def refusal(console, text, **choices):
    """Return why a list was refused, having checked that it changed nothing."""
    before = everything(console)
    response = send(console, text, **choices)
    assert response.status_code in (400, 409), response.text
    assert everything(console) == before
    return response.json()["detail"]


def codes(result):
    return [note["code"] for note in result["notes"]]


def by_name(console):
    return {person["name"]: person for person in console.get("people", limit=1000)}


def everything(console):
    tables = "people", "memberships", "keys", "known_cards", "changes", "consents"
    facts = console.sql("SELECT * FROM facts WHERE name IN ('number', 'faces')")
    return facts, [console.sql(f"SELECT * FROM {table}") for table in tables]
