"""onnxruntime sessions that send nothing home, rest when idle, and suit this processor."""

import os
import timeit
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when onnxruntime is imported

import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession

IN_FLOATS = "in_floats"  # a graph's switch between the two forms of its wide layers
ON = onnxruntime.OrtValue.ortvalue_from_numpy(np.array(True))
ONE_LAYER = Path(__file__).with_name("layer.pb")  # made by benchmarks.make_layer
CLEAR_LEAD = 1.15  # so that a device where the forms are level does not waver between them


def open_session(model: str | bytes, threads: int = 1, in_floats: bool | None = None) -> Session:
    _prepare()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would take a second block beside the first run's
    options.log_severity_level = 4  # failures reach the caller as exceptions
    # Threads may spin between the layers of one run, and sleep as soon as it ends.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    options.add_session_config_entry("session.use_env_allocators", "1")
    if floats_are_quicker() if in_floats is None else in_floats:
        options.add_initializer(IN_FLOATS, ON)
        options.add_session_config_entry("session.disable_quant_qdq", "1")  # unpack weights once
    return Session(model, options, providers=["CPUExecutionProvider"], enable_fallback=0)


@cache
def _prepare() -> None:
    """All sessions share one pool of working memory, so a door's next model needs no second."""
    onnxruntime.disable_telemetry_events()
    arena, default = (
        onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR,
        onnxruntime.OrtMemType.DEFAULT,
    )
    as_needed = onnxruntime.OrtArenaCfg({"arena_extend_strategy": 1})
    onnxruntime.create_and_register_allocator(
        onnxruntime.OrtMemoryInfo("Cpu", arena, 0, default), as_needed
    )


@cache
def floats_are_quicker() -> bool:
    """Bytes need the right instructions, which a Pi 4 lacks. One layer is timed in both forms."""
    sessions = [open_session(ONE_LAYER.read_bytes(), in_floats=form) for form in (True, False)]
    feed = {"pixels": np.ones(sessions[0].get_inputs()[0].shape, np.float32)}
    runs = [partial(session.run, None, feed) for session in sessions]
    floats, in_bytes = np.min([[timeit.timeit(x, number=1) for x in runs] for _ in range(4)], 0)
    return bool(floats * CLEAR_LEAD < in_bytes)
