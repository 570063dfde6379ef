"""Against a stand-in for lgpio, which needs a Pi. It behaves as lgpio's source does."""

import os
import subprocess
import sys

import pytest

LGPIO = """
import os
os.chdir(os.environ["LG_WD"])
open(".lgd-nfy0", "x").close()
LABELS = eval(os.environ["LABELS"])
class error(Exception): pass
def gpiochip_open(chip):
    if chip not in LABELS: raise error("can not open gpiochip")
    return 100 + chip
def gpio_get_chip_info(handle): return [0, 54, f"gpiochip{handle - 100}", LABELS[handle - 100]]
def gpio_get_mode(*_): return 2
def gpio_claim_output(*arguments): print("claim", *arguments)
def gpio_write(*arguments): print("write", *arguments)
def __getattr__(name): return 0 if name.isupper() else lambda *_: None
"""
ON_A_PI = """
from gpiozero.pins.local import LocalPiFactory
LocalPiFactory._get_revision = lambda self: 0xC04170
import atexit, os
atexit.register(lambda: print(os.getcwd()))
import facevote.__main__
"""


@pytest.fixture
def relock(tmp_path):
    (tmp_path / "lgpio.py").write_text(LGPIO)
    (tmp_path / "door.toml").write_text('[lock]\npin = 17\nunlocks_on = "low"')
    environment = {key: value for key, value in os.environ.items() if key != "GPIOZERO_PIN_FACTORY"}

    def relock(labels, **variables):
        return subprocess.run(
            [sys.executable, "-c", ON_A_PI, "relock", "--config", "door.toml"],
            cwd=tmp_path,
            env=environment | {"LABELS": repr(labels), "PYTHONPATH": str(tmp_path), **variables},
            capture_output=True,
            text=True,
        )

    return relock


@pytest.mark.parametrize(
    ("labels", "handle"),
    [
        ({0: "pinctrl-bcm2711", 1: "raspberrypi-exp-gpio"}, 100),
        ({0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1"}, 104),
        ({0: "other", 4: "other", 15: "pinctrl-rp1"}, 115),
    ],
)
@pytest.mark.parametrize("variables", [{}, {"GPIOZERO_PIN_FACTORY": "lgpio"}])
def test_the_header_is_found_by_label_and_claimed_locked_in_the_same_folder(
    relock, tmp_path, labels, handle, variables
):
    said = relock(labels, **variables).stdout.splitlines()
    assert said[:2] == [f"claim {handle} 17 1", "locked"] and said[-1] == str(tmp_path)


def test_no_other_chip_is_driven(relock):
    done = relock({0: "gpio-brcmstb@107d508500"})
    assert done.returncode == 2 and "pinctrl-rp1" in done.stderr and "claim" not in done.stdout
