"""A live door's signs and refusals while it waits for a turn. The test speaks for the camera."""

import time
from contextlib import closing, contextmanager

import pytest
from osdp import TemporaryLEDControlCode, commands

from doors import WIRING, SteppedDoor
from facevote_access.credentials import Face
from facevote_access.signs import TURN_INSTRUCTION
from facevote_device.integrations.printer import Printer
from readers import Keyboard, Peripheral
from support import parsed, run, wait_until

INDICATOR = "[indicator]\npin = 23\n"
TURN, PIN, FACE, DARK = (
    "########........##",
    "#.##..............",
    "#.##.#.#..........",
    "..................",
)
CARDS = {"s12": "1212", "s05": "505"}


class Visit:
    def __init__(self, door, pins):
        self.door, self.gate, self._pins = door, door.core.gate, pins

    def wait(self, seconds):
        self.door.clock.now += seconds

    def swipe(self, person):
        self.gate.offer("card", CARDS[person])

    def give_up(self, person, is_last=True):
        if is_last:
            self.gate.ask_for_turn(False)
        assert not self.gate.present(Face(person, "no-turn", "did not turn"))

    def blinks(self):
        """The indicator over the next 1.8 s, in tenths."""
        start, seen = self.door.clock.now, ""
        for tenth in range(18):
            self.door.clock.now = start + (tenth + 0.5) / 10
            self.door.core.doorway.poll()
            seen += "#" if self._pins.pin(23).state else "."
        self.door.clock.now = start + 1.8
        return seen

    def outcomes(self):
        return [(each.code, each.person) for each in self.door.events("granted", "denied")]


@pytest.fixture
def visiting(model, config, pins, tmp_path):
    @contextmanager
    def visiting(more="", listeners=()):
        with closing(Keyboard(tmp_path / "cards", "cards")) as cards:
            config.write_text(WIRING + INDICATOR + cards.settings + more)
            for person, number in CARDS.items():
                run("card", person, number, "--config", config, "--model", model)
            with SteppedDoor(model, config, listeners=listeners) as door:
                yield Visit(door, pins)

    return visiting


def test_the_indicator_blinks_slowly_until_the_request_is_withdrawn(visiting, config):
    with visiting() as visit:
        visit.gate.ask_for_turn(True)
        assert visit.blinks() == TURN
        visit.wait(1.4)
        visit.gate.ask_for_turn(True)
        config.write_text(config.read_text().replace("seconds = 0.4", "seconds = 2"))
        visit.door.reload()
        assert visit.blinks() == TURN
        visit.gate.ask_for_turn(False)
        assert visit.blinks() == DARK


def test_it_waits_behind_a_grant(visiting, config):
    with visiting() as visit:
        config.write_text(config.read_text().replace("seconds = 0.4", "seconds = 4.8"))
        visit.door.reload()
        assert visit.gate.present(Face("s05", "face", "match"))
        visit.gate.ask_for_turn(True)
        visit.wait(1)
        assert visit.blinks() == visit.blinks() == "#" * 18
        visit.wait(0.2)
        assert visit.blinks() == TURN


@pytest.mark.parametrize(
    ("mode", "meanwhile", "afterwards"), [("card_and_pin", PIN, PIN), ("face_and_card", TURN, FACE)]
)
def test_a_wanted_second_factor_outlasts_it(visiting, mode, meanwhile, afterwards):
    with visiting(f'[modes]\n{mode} = ["always"]\n') as visit:
        visit.swipe("s12")
        visit.gate.ask_for_turn(True)
        assert visit.blinks() == meanwhile
        visit.gate.ask_for_turn(False)
        assert visit.blinks() == afterwards


def test_a_member_who_does_not_turn_is_refused_by_name(visiting):
    with visiting('[modes]\nface_and_card = ["always"]\n') as visit:
        visit.gate.ask_for_turn(True)
        visit.give_up("s12")
        assert visit.blinks() == "###" + "." * 15
        visit.swipe("s12")  # that face was no first factor
        visit.gate.ask_for_turn(True)
        visit.give_up("s12")
    assert visit.outcomes() == [("no-turn", "s12")] * 2


@pytest.mark.parametrize("is_card_first", [False, True])
def test_a_member_who_uses_a_card_instead_is_not_refused(visiting, is_card_first):
    with visiting() as visit:
        if not is_card_first:
            visit.gate.ask_for_turn(True)
        visit.swipe("s12")
        visit.wait(1)
        if is_card_first:
            visit.gate.ask_for_turn(True)
        else:
            visit.wait(3)
            assert visit.blinks() == DARK and not visit.gate.is_asking_for_turn()
        visit.wait(8)
        visit.give_up("s12")
        assert visit.blinks() == DARK
        visit.gate.ask_for_turn(True)  # that card excuses no later visit
        assert visit.blinks() == TURN
        visit.give_up("s12")
    assert visit.outcomes() == [("card", "s12"), ("no-turn", "s12")]


def test_one_members_card_excuses_nobody_else(visiting):
    with visiting() as visit:
        visit.gate.ask_for_turn(True)
        visit.swipe("s12")
        visit.wait(4)
        visit.give_up("s12", is_last=False)
        assert visit.blinks() == TURN
        visit.give_up("s05")
    assert visit.outcomes() == [("card", "s12"), ("no-turn", "s05")]


def test_a_member_who_is_typing_their_pin_is_not_refused(visiting):
    with visiting('[modes]\ncard_and_pin = ["always"]\n') as visit:
        visit.gate.ask_for_turn(True)
        visit.swipe("s12")
        visit.give_up("s12")
        assert visit.blinks() == PIN
        visit.wait(15)
        visit.door.show([None])
    assert visit.outcomes() == [("second-factor", "s12")]


@pytest.mark.parametrize("has_display", [True, False])
def test_an_osdp_reader(visiting, tmp_path, has_display):
    reader = Peripheral(tmp_path / "bus", has_display=has_display)

    def lights(count):
        wait_until(lambda: len(reader.commands(commands.LED)) == count)
        return reader.commands(commands.LED)[-1].temporary

    with (
        closing(reader),
        visiting(reader.settings + '[modes]\nface_and_card = ["always"]\n') as visit,
    ):
        visit.gate.ask_for_turn(True)  # before the reader has connected
        assert (lights(1).on_color.name, lights(1).on_count, lights(1).off_count) == ("Amber", 8, 8)
        visit.gate.ask_for_turn(False)
        assert lights(2).control_code == TemporaryLEDControlCode.Cancel
        visit.swipe("s12")
        assert (lights(3).on_count, lights(3).timer_count) == (3, 150)
        visit.gate.ask_for_turn(True)
        assert lights(4).on_count == 8
        visit.wait(5)
        visit.gate.ask_for_turn(False)
        assert (lights(5).on_count, lights(5).timer_count) == (3, 100)
        assert visit.gate.present(Face("s12", "face", "match"))
        assert lights(6).on_color.name == "Green"
        visit.gate.ask_for_turn(True)
        visit.gate.ask_for_turn(False)
        wait_until(lambda: len(reader.commands(commands.Buzzer)) == 4)
        time.sleep(0.2)
        assert lights(6).on_color.name == "Green"
    beeps = [(each.rep_count, each.on_count) for each in reader.commands(commands.Buzzer)]
    assert beeps == [(1, 3), (4, 1), (1, 3), (1, 1)]
    texts = [each.data.strip() for each in reader.commands(commands.Text)]
    assert texts == (["TURN YOUR HEAD", "", "TURN YOUR HEAD", ""] if has_display else [])
    assert not visit.door.events("fault")


@pytest.mark.parametrize(("is_quiet", "told"), [(False, TURN_INSTRUCTION + "\n"), (True, "")])
def test_a_terminal_is_told_on_standard_error(visiting, capsys, is_quiet, told):
    with visiting(listeners=[Printer(as_json=True, is_discreet=is_quiet)]) as visit:
        for is_wanted in (True, True, False):
            visit.gate.ask_for_turn(is_wanted)
    printed = capsys.readouterr()
    assert printed.err == told
    assert [each["event"] for each in parsed(printed.out)] == ["started", "stopped"]
