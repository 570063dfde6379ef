"""The last bytes of a model file: its format version and a checksum of all that comes before.

They form one more ONNX metadata entry, so the file stays plain ONNX, and yet it can be checked
before any parser reads it.
"""

import hashlib
import os
import re
from pathlib import Path

from facevote_models.errors import ModelError
from facevote_models.private import StrPath

FORMAT_VERSION = 2
PRODUCER = "facevote"
METADATA_KEY = "facevote.metadata"
SEAL_KEY = "facevote.seal"
MAX_MODEL_BYTES = 2**31 - 1  # protobuf's own limit

# Protobuf framing of ModelProto.metadata_props with a 13-byte key and a 69-byte value.
_FRAME = b"\x72\x56\x0a\x0d" + SEAL_KEY.encode() + b"\x12\x45"
_SEAL = re.compile(re.escape(_FRAME) + rb"(\d{4}):([0-9a-f]{64})")
_SEAL_BYTES = len(_FRAME) + 69


class NewerModel(ModelError):
    pass


def seal(onnx_bytes: bytes) -> bytes:
    checksum = hashlib.sha256(onnx_bytes).hexdigest()
    return onnx_bytes + _FRAME + f"{FORMAT_VERSION:04}:{checksum}".encode()


def checksum_in(sealed: bytes) -> str:
    return sealed[-64:].decode()


def check_seal(path: StrPath) -> str:
    """Return the checksum of a whole model that this release can read."""
    if not Path(path).is_file():
        raise ModelError("it is not a file" if Path(path).exists() else "no such file")
    with Path(path).open("rb") as file:
        is_ours = PRODUCER.encode() in file.read(16)
        body = file.seek(0, os.SEEK_END) - _SEAL_BYTES
        file.seek(max(0, body))
        if body > MAX_MODEL_BYTES or not (found := _SEAL.fullmatch(file.read())):
            raise ModelError("it is damaged or cut short" if is_ours else "not a facevote model")
        if (version := int(found[1])) > FORMAT_VERSION:
            raise NewerModel(
                f"its format {version} is newer than this facevote reads ({FORMAT_VERSION}); "
                "upgrade facevote"
            )
        file.seek(0)
        digest = hashlib.sha256()
        for start in range(0, body, 2**20):
            digest.update(file.read(min(2**20, body - start)))
    if version < 1 or digest.hexdigest() != found[2].decode():
        raise ModelError("it is damaged: the checksum does not match")
    return digest.hexdigest()


def checksum_of(path: Path) -> str | None:
    """Return a model's checksum, or None if the file is no whole model."""
    try:
        return check_seal(path)
    except NewerModel:
        raise
    except ModelError:
        return None
