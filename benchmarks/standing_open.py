"""How long a lock that stands open stays so, once its door has died, frozen or hung.

python -m benchmarks.standing_open
"""

import signal
import time

from benchmarks.console import fresh, show
from consoles import ADA, Console
from held_doors import held_open
from support import wait_until

TRIES = 5
MISHAPS = {
    "kill -9": signal.SIGKILL,
    "A frozen process": signal.SIGSTOP,
    "A main loop that hangs": signal.SIGUSR1,
}


def seconds_to_shut(door, mishap, after):
    with held_open(door, fresh("standing-open-pins")):
        time.sleep(after)
        began = time.monotonic()
        door.child.send_signal(mishap)
        wait_until(lambda: not door.is_unlocked(), 60, pause=0.01)
        return time.monotonic() - began


def main():
    work = fresh("standing-open")
    with Console(work / "site") as console:
        console.add("Ada", ADA)
        door = console.pair(work / "door")
        console.call("PATCH", f"doors/{door.id}", {"may_stand_open": True})
        for title, mishap in MISHAPS.items():
            # The first try comes while the watchdog is still starting.
            show(title, [seconds_to_shut(door, mishap, 0.7 * each) for each in range(TRIES)])
        door.camera.close()


if __name__ == "__main__":
    main()
