import json
import os
import shutil

import msgspec
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facevote import ModelError, Recognizer
from facevote_models.private import replacing
from facevote_models.schema import parse_metadata
from facevote_models.seal import METADATA_KEY, SEAL_KEY, seal
from support import is_private, lines, refusal, run


def unsealed(model):
    proto = onnx.load(model)
    assert proto.metadata_props.pop().key == SEAL_KEY
    return proto


def test_a_model_is_valid_onnx_in_standard_operators_and_private(model):
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in onnx.load(model).graph.node} == {""}
    assert is_private(model)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: data[: len(data) // 2], "damaged or cut short"),
        (lambda data: data[:-1], "damaged or cut short"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "checksum"),
        (lambda data: data[:-69] + b"0003" + data[-65:], "upgrade facevote"),
        (lambda data: b"", "not a facevote model"),
        (lambda data: b"hello" * 100, "not a facevote model"),
        (lambda data: onnx.ModelProto(ir_version=8).SerializeToString(), "not a facevote model"),
        (lambda data: seal(b"not protobuf"), "cannot use the model"),
    ],
)
def test_a_bad_model_is_refused_in_one_line(model, tmp_path, spoil, words):
    (path := tmp_path / "bad.onnx").write_bytes(spoil(model.read_bytes()))
    assert words in refusal("inspect", path)
    assert run("inspect", path, status=2).output.count("\n") == 1


def test_a_missing_model_and_a_folder_are_named(tmp_path):
    assert "no such file" in refusal("inspect", tmp_path / "none.onnx")
    assert "not a file" in refusal("inspect", tmp_path)


def test_a_model_loads_from_a_path_that_is_not_utf8(model, tmp_path):
    assert Recognizer.load(shutil.copy(model, tmp_path / "caf\udce9.onnx")).people[0] == "s05"


def test_metadata_that_does_not_fit_the_graph_is_refused(model, tmp_path):
    proto = unsealed(model)
    entry = next(each for each in proto.metadata_props if each.key == METADATA_KEY)
    metadata = json.loads(entry.value)
    metadata["identities"].pop()
    entry.value = json.dumps(metadata)
    (path := tmp_path / "odd.onnx").write_bytes(seal(proto.SerializeToString()))
    assert "does not fit" in refusal("inspect", path)


def test_inspect_lists_people_and_claims_no_more_than_was_tried(model):
    (facts,) = lines("inspect", model)
    assert facts["photos"] == {"s05": 5, "s06": 5, "s12": 5, "s13": 5}
    shipped, enrolled = facts["calibration"]["trials"]
    assert shipped["bound"] is None
    assert enrolled["bound"] == pytest.approx(1 - 0.05 ** (1 / 4))
    assert "do not prove the aim" in run("inspect", model).stdout


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@given(st.data(), JSON)
def test_any_change_to_metadata_parses_or_is_a_model_error(recognizer, data, value):
    node = root = json.loads(msgspec.json.encode(recognizer.metadata)) | {"detector": "AAAA"}
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list)) or data.draw(st.booleans()):
            break
        node = node[key]
    node[key] = value
    try:
        metadata = parse_metadata(json.dumps(root))
    except ModelError:
        return
    assert metadata.people and metadata.calibration.threshold > 0 and metadata.calibration.fpir > 0


@given(st.binary())
def test_random_bytes_are_not_metadata(text):
    with pytest.raises(ModelError):
        parse_metadata(text)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing(tmp_path):
    (path := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_with_no_nameless_files_a_later_write_sweeps_what_a_kill_left(tmp_path, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    for name in ("killed", "running"):
        (tmp_path / f".facevote-{name}.partial").write_text("faces")
    os.utime(tmp_path / ".facevote-killed.partial", (0, 0))
    with replacing(tmp_path / "out") as file:
        file.write(b"whole")
    assert sorted(each.name for each in tmp_path.iterdir()) == [".facevote-running.partial", "out"]
