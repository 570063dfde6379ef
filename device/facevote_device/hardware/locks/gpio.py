"""Reaching this machine's pins."""

import atexit
import os
import shutil
import tempfile
from contextlib import chdir
from functools import cache
from pathlib import Path
from typing import Any

from facevote_device.hardware.pins import Pins
from facevote_models.errors import FacevoteError

# The header's chip on a Pi 5, a Pi 4 and earlier ones. Its number changes with the kernel.
HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
MAX_CHIPS = 256


def are_mock() -> bool:
    return _factory_name() == "mock"


def _factory_name() -> str:
    return os.environ.get("GPIOZERO_PIN_FACTORY", "lgpio").lower()


def system_pin(number: int) -> Any:
    from gpiozero import Device

    if _factory_name() == "lgpio":
        return lgpio_factory().pin(number)
    Device.ensure_pin_factory()
    return Device.pin_factory.pin(number)


def mock_pins() -> Pins | None:
    """Return gpiozero's mock pins if the environment asks for them. They are never real ones."""
    if not are_mock():
        return None
    from gpiozero import Device
    from gpiozero.pins.mock import MockFactory

    Device.ensure_pin_factory()
    factory = Device.pin_factory
    return factory.pin if isinstance(factory, MockFactory) else None


def header_chip() -> int:
    lgpio = _import_lgpio()
    for chip in range(MAX_CHIPS):
        try:
            handle = lgpio.gpiochip_open(chip)
        except lgpio.error:
            continue
        try:
            *_, label = lgpio.gpio_get_chip_info(handle)
        finally:
            lgpio.gpiochip_close(handle)
        if label in HEADER_LABELS:
            return chip
    raise FacevoteError(f"no GPIO chip that can be opened is labelled {' or '.join(HEADER_LABELS)}")


@cache
def lgpio_factory() -> Any:
    lgpio = _import_lgpio()
    from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin

    class SteadyPin(LGPIOPin):  # type: ignore[misc]
        def output_with_state(self, state: bool) -> None:
            """gpiozero would drive it low first, which blips a relay that is active low."""
            lgpio.gpio_claim_output(self.factory._handle, self._number, int(state))

    factory = LGPIOFactory(header_chip())
    factory.pin_class = SteadyPin
    return factory


def _import_lgpio() -> Any:
    """On import it moves into LG_WD, and makes a pipe there that two processes must not share."""
    if "LG_WD" not in os.environ:
        os.environ["LG_WD"] = tempfile.mkdtemp(prefix="facevote-")
        atexit.register(shutil.rmtree, os.environ["LG_WD"], ignore_errors=True)
    with chdir(Path.cwd()):
        import lgpio
    return lgpio
