"""onnxruntime sessions that send nothing home and rest when idle."""

import os
from functools import lru_cache
from typing import TypeAlias

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, when onnxruntime is imported

import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession


def open_session(model: str | bytes, threads: int = 1) -> Session:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # failures reach the caller as exceptions
    # Threads may spin between the layers of one run, and sleep as soon as it ends.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    return Session(model, options, providers=["CPUExecutionProvider"], enable_fallback=0)


# For the small networks that every model carries, so that a door's next model shares them.
shared_session = lru_cache(maxsize=4)(open_session)
