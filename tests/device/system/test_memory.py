import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory_stays_level_over_reloads(webcam_model):
    script = f"""
from pathlib import Path
from facevote_device.system.memory import return_free_memory, share_one_heap
from facevote_device.rules.loading import load_model
share_one_heap()
for _ in range(8):
    model = load_model(Path("{webcam_model}"))
    return_free_memory()
    print(Path("/proc/self/status").read_text().split("RssAnon:")[1].split()[0])
"""
    sizes = list(map(int, subprocess.check_output([sys.executable, "-c", script]).split()))
    assert sizes[-1] - sizes[0] < 15_000  # kB, less than one model
