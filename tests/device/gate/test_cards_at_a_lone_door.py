"""`facevote card`, at a door with no console."""

import json
import threading
from contextlib import closing

import pytest

from card_cases import CASES, show, with_parity
from consoles import DoorProcess, traces
from doors import SteppedDoor, lock_settings
from facevote_access.keys import key_digest
from facevote_device.state.folder import DoorState
from readers import Peripheral
from support import refusal, run, wait_until


@pytest.fixture
def options(config, model):
    return "--config", config, "--model", model


def test_printed_numbers_open_for_their_cards_and_no_other(model, config, options, pins):
    for typed, *_ in CASES:
        assert "Read as" in run("card", "s12", *typed.split(), *options).stdout
    with SteppedDoor(model, config) as door:
        for typed, bits, data, opens in CASES:
            assert (show(door, data, bits) == "s12") == opens, typed
        assert show(door, "8A410CF3") == "s12"
    assert "someone else" in refusal("card", "s05", "2773383", *options)
    assert "s12" in run("card", "--whose", "8a", "41", "0c", "f3", *options).stdout
    assert "Nobody" in run("card", "--whose", "123456", *options).stdout
    assert traces(config.parent, b"20871", b"2773383", b"0CF3") == []


def test_two_meanings_need_a_format_and_cards_go_by_number_or_label(model, config, options, pins):
    assert "--format 26-bit" in refusal("card", "s12", "12,345", *options)
    assert DoorState(config).keys() is None
    run("card", "s12", "12,345", "--format", "26-bit", *options)
    run("card", "s12", "8A:41:0C:F3", *options)
    run("card", "s12", "7654321", "--label", "Blue fob", *options)
    assert "another card" in refusal("card", "s12", "1111", "--label", "blue fob", *options)
    for wrong in (["4321"], ["--label", ""], ["--label", "Red"]):
        assert "no such card" in refusal("card", "s12", "--remove", *wrong, *options)
    run("card", "s12", "--remove", "--label", "blue fob", *options)
    run("card", "s12", "--remove", "2319518963", *options)
    with SteppedDoor(model, config) as door:
        texts = "786777", "12345", "7654321", "8A410CF3", "2319518963"
        assert [show(door, text) for text in texts] == ["s12", None, None, None, None]


def test_the_first_releases_cards_open_and_lose_their_digits(model, config, options, pins):
    state, salt = DoorState(config), b"\0\0\0"
    texts = "8A410CF3", "ZX1234", str(with_parity(9100234567))
    cards = {key_digest("card", text, salt): "QZQZ" for text in texts}
    holder = {"name": "s12", "has_face": True, "cards": cards}
    state.write("keys.json", json.dumps({"salt": "AAAA", "holders": [holder]}).encode())
    state.write("card.json", b'{"digest": "00", "ending": "QZQZ", "time": 1}')
    with SteppedDoor(model, config) as door:
        shown = ("8A410CF3",), ("ZX1234",), (9100234567, 37)
        assert {show(door, *card) for card in shown} == {"s12"}
        assert traces(config.parent, b"QZQZ") == []
        for typed in ("2319518963", "9100234567"):
            assert "someone else" in refusal("card", "s05", typed, *options)
        run("card", "s12", "8A:41:0C:F3", *options)
        door.reload()
        assert show(door, 2319518963, 34) == "s12"
    assert sorted(state.keys().holders[0].cards.values()) == ["A", "B", "C"]


def test_retyping_replaces_a_card_that_was_run_together(model, config, options, pins):
    cards = {key_digest("card", text, b"\0\0\0"): "3456" for text in ("123456", "133456")}
    holder = {"name": "s12", "has_face": True, "cards": cards}
    keys = json.dumps({"salt": "AAAA", "holders": [holder]})
    DoorState(config).write("keys.json", keys.encode())
    assert "It replaces a card" in run("card", "s12", "12:3456", *options).stdout
    run("card", "s12", "133456", *options)  # this one is really theirs
    assert "It replaces a card" not in run("card", "s12", "13:3456", *options).stdout
    with SteppedDoor(model, config) as door:
        assert [show(door, x, 26) for x in (789888, 123456, 133456)] == ["s12", None, "s12"]


def test_a_shown_card_is_on_disk_only_while_a_command_waits(model, config, options, pins):
    run("card", "s12", "1234567", *options)
    state = DoorState(config)
    with SteppedDoor(model, config) as door:
        show(door, 7654321, 26)
        assert state.read("card.json") is None

        def show_when_asked():
            wait_until((state.folder / "card-wanted").exists)
            show(door, 1234567, 26)

        (visitor := threading.Thread(target=show_when_asked)).start()
        assert "s12" in run("card", "--whose", *options).stdout
        visitor.join()
    assert list(state.folder.glob("card*")) == []


@pytest.mark.slow
def test_the_bits_of_each_card_come_over_osdp(model, tmp_path):
    (folder := tmp_path / "door").mkdir()
    (folder / "model.onnx").write_bytes(model.read_bytes())
    with closing(reader := Peripheral(tmp_path / "bus")):
        door = DoorProcess(folder, lock_settings() + reader.settings)
        for typed, *_ in CASES:
            run("card", "s12", typed, "--config", door.config, "--model", door.model)
        with door:
            # Cards are dropped until the door listens. The keys come after the last such card.
            wait_until(lambda: reader.swipe(999) or door.events("denied"), pause=0.5)
            reader.type("1#")
            wait_until(lambda: door.events("denied")[-1]["code"] == "wrong-pin")
            for typed, bits, data, opens in CASES:
                outcome = door.after(reader.swipe, data, bits)
                assert outcome == (("s12", "card") if opens else "unknown-card"), typed
