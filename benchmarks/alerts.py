"""How long a ring, and a door's death, take to reach a real ntfy on loopback.

python -m benchmarks.alerts [ring dead]
"""

import sys
import time
from contextlib import closing, contextmanager

from benchmarks.console import fresh, seconds_until, show  # it makes the tests' parts importable

# isort: split
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from alerting import Ntfy
from consoles import ADA, BEN, Console
from doors import lock_settings, running_door
from facevote_device.gate.doorbell import GAP, MANY
from support import wait_until

BELL, DEATHS = 25, 3
WIRING = lock_settings() + f"[doorbell]\npin = {BELL}\n"
QUIET_FOR = 100  # seconds after the restarts, in which no alert may come


@contextmanager
def office(name, **choices):
    work = fresh(name)
    with Ntfy(work / "ntfy").running() as ntfy, Console(work / "site") as console:
        console.add("Ada", ADA)
        console.add("Ben", BEN)
        console.call("POST", "alerts", {"url": ntfy.address(), **choices})
        yield ntfy, console, console.pair(work / "front", settings=WIRING)


def seconds_to_alert(ntfy, title, action):
    count, began = len(ntfy.messages()), time.monotonic()
    action()
    (alert,) = wait_until(lambda: ntfy.messages()[count:], 120, 0.02)
    assert title in alert["title"], alert
    return time.monotonic() - began


def ring():
    """The door runs in this process, so that its mock button can be pressed."""
    Device.pin_factory = pins = MockFactory()
    with (
        office("alerts-ring", kinds=["ring"]) as (ntfy, _, paired),
        closing(paired.camera),
        running_door(paired.model, paired.config),
    ):
        paired.sync()
        times = []
        for _ in range(MANY):
            time.sleep(GAP + 0.37)  # so that the presses fall at different points of each tick
            times.append(seconds_to_alert(ntfy, "Doorbell", pins.pin(BELL).drive_low))
            pins.pin(BELL).drive_high()
        show("From the button to ntfy", times)


def dead():
    with office("alerts-dead") as (ntfy, console, paired), paired as door:
        for end, process in ((door.stop, door), (door.kill, door), (console.kill, console)):
            door.sync()
            end()
            process.start()
        print(f"The door was back {seconds_until(door.sync):.1f} s after the last restart.")
        time.sleep(QUIET_FOR)
        print("Alerts after three restarts:", [each["title"] for each in ntfy.messages()])
        times = []
        for _ in range(DEATHS):
            times.append(seconds_to_alert(ntfy, "Offline", door.kill))
            count = len(ntfy.messages())
            door.start()
            wait_until(lambda count=count: "Back" in str(ntfy.messages()[count:]))
            time.sleep(5)  # a door that has crashed three times is reported for that too
        show("From kill -9 of the door to ntfy", times)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("ring", "dead"):
        {"ring": ring, "dead": dead}[chosen]()
