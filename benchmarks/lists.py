"""A list of 10,000 people, against a real console.

python -m benchmarks.lists [people] [cards]

It times the preview and the applying of a first list, of the same list again, and of one that
changes everyone. Revocations are sent all the while, and the slowest is shown.
"""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import partial

from benchmarks.console import fresh  # it puts the tests' tools on the path
from consoles import Console, ScriptedDoor
from listing import imported

DOORS, GROUPS = 5, 20
BETWEEN_REVOCATIONS = 0.05  # seconds


def a_list(people, month, has_cards):
    """Each month, everyone has a new group and a new end, and a few leave, join and marry."""
    rows = ["Employee ID,First name,Last name,Email,Groups,Ends,Consent,Card number"]
    for number in range(month * people // 50, people + month * people // 50):
        last = f"Married{number}" if month and number % 100 == 0 else f"Last{number}"
        ends = date.today() + timedelta(days=100 + 30 * month + number % 365)
        group, card = (number + month) % GROUPS, 1_000_000 + number if has_cards else ""
        rows.append(f"{number},First{number},{last},p{number}@x.org,Team {group},{ends},yes,{card}")
    return "\n".join(rows)


def beside_revocations(console, person, work):
    """Return the seconds that `work` takes, and those of the slowest revocation meanwhile."""
    is_done = threading.Event()

    def revoke():
        slowest, is_revoked = 0.0, False
        while not is_done.wait(BETWEEN_REVOCATIONS):
            is_revoked = not is_revoked  # letting them back in waits for the same things
            began = time.perf_counter()
            console.change(person, revoked=is_revoked)
            slowest = max(slowest, time.perf_counter() - began)
        return slowest

    with ThreadPoolExecutor(1) as pool:
        slowest = pool.submit(revoke)
        began = time.perf_counter()
        try:
            work()
        finally:
            is_done.set()
        return time.perf_counter() - began, slowest.result()


def main(people, has_cards):
    work = fresh("lists")
    with Console(work / "site") as console:
        console.api.timeout = 600
        doors = [ScriptedDoor(console, work / f"{x}", f"Door {x}").id for x in range(DOORS)]
        for group in range(GROUPS):
            rule = {"doors": doors[group % DOORS :], "hours": [f"Mon-Fri {group:02}:00-23:00"]}
            console.call("POST", "groups", {"name": f"Team {group}", **rule})
        person = console.add("Someone added by hand")
        print(f"{people:,} people, {'each with a card' if has_cards else 'with no cards'}")
        for title, month in (("first list", 0), ("the same again", 0), ("all change", 1)):
            text = a_list(people, month, has_cards)
            for step, dry_run in (("preview", True), ("apply", False)):
                choices = {"dry_run": dry_run, "leavers": "listed", "ends_many": True}
                sending = partial(imported, console, text, **choices)
                took, slowest = beside_revocations(console, person, sending)
                print(f"{title:15} {step:8} {took:6.2f} s; slowest revocation {slowest:.2f} s")


if __name__ == "__main__":
    main(next((int(x) for x in sys.argv[1:] if x.isdigit()), 10_000), "cards" in sys.argv)
