"""Running one contestant in a process of its own, on a set number of cores."""

import json
import os
import shutil
import subprocess
import sys
import time
from functools import cache
from statistics import median

import cv2
import numpy as np

from benchmarks.data import DATA, NETWORKS, ROOT
from benchmarks.peers import pictures

WORK = ROOT / "build/benchmarks"
FACEVOTE = [sys.executable, "-m", "facevote"]
OURS = ("deep", "classic")
# The wrapper is small, so that a child's peak memory is its own and not inherited.
PEAK = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:]).returncode
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
sys.exit(code)
"""


@cache
def peer_python():
    folder = ROOT / "build/peers"
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    requirements = ROOT / "benchmarks/requirements-peers.txt"
    subprocess.run([folder / "bin/pip", "install", "--quiet", "-r", requirements], check=True)
    return folder / "bin/python"


def environment():
    private = {"XDG_CACHE_HOME": str(WORK / "cache"), "XDG_STATE_HOME": str(WORK / "state")}
    return os.environ | private | {"FACEVOTE_MODELS": str(NETWORKS), "ORT_DISABLE_TELEMETRY": "1"}


def pinned(cores):
    return lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])


def timed(command, cores):
    """Seconds from start to exit, peak memory in MB, and the lines printed."""
    began = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", PEAK, *map(str, command)],
        cwd=ROOT,
        env=environment(),
        preexec_fn=pinned(cores),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SystemExit(done.stderr)
    *lines, peak = done.stdout.splitlines()
    return {"seconds": time.perf_counter() - began, "mb": float(peak), "lines": lines}


def contest(system, task, *arguments, cores=1):
    python = sys.executable if system in OURS else peer_python()
    result = timed([python, "-m", "benchmarks.contestant", system, task, *arguments], cores)
    return result | json.loads(result.pop("lines")[-1])


def in_turn(contestants, rounds=3):
    """Each contestant's medians. They take turns, so that a slow moment hits them all."""
    results = [{name: run() for name, run in contestants.items()} for _ in range(rounds)]
    return {
        name: {key: median(each[name][key] for each in results) for key in first if key != "lines"}
        | {"rounds": [each[name] for each in results]}
        for name, first in results[0].items()
    }


def show(title, results, key, is_peer_first=False):
    """Each ratio is that row's time over the first's in the same round, or else its inverse."""
    print(f"\n{title}")
    first = next(iter(results.values()))["rounds"]
    for name, row in results.items():
        quality = "".join(f"  {k} {row[k]:.1%}" for k in ("rank1", "accepted") if k in row)
        quality += f"  {row['faces']} faces" if "faces" in row else ""
        ratios = np.array([own[key] / base[key] for own, base in zip(row["rounds"], first)])
        ratios = 1 / ratios if is_peer_first else ratios
        print(
            f"  {name:28}{row[key]:9.2f} {key:8}{np.median(ratios):6.2f}x "
            f"({min(ratios):.2f} to {max(ratios):.2f})"
            f"{row['mb']:6.0f} MB{quality}",
            flush=True,
        )


def copy(paths, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        shutil.copyfile(path, folder / path.name)


@cache
def people():
    """100 people x 5 photos in `enrol`; the rest in `probes`, and at 640 x 480 in `vga`."""
    shutil.rmtree(WORK, ignore_errors=True)
    WORK.mkdir(mode=0o700, parents=True)
    files = {}
    for path in [
        *DATA.glob("caltech/[ep]*/*/*"),
        *pictures(DATA / "imm"),
        *DATA.glob("lfw/[ep]*/*/*"),
    ]:
        files.setdefault(path.parent.name, []).append(path)
    for name in sorted(files, key=lambda name: ("lfw" in files[name][0].parts, name))[:100]:
        own = sorted(files[name])
        copy(own[:5], WORK / "enrol" / name)
        for path in own[5:]:
            copy([path], WORK / "probes" / name)
            if "lfw" not in path.parts:
                image = cv2.imread(str(path))
                left = (image.shape[1] - image.shape[0] * 4 // 3) // 2
                image = cv2.resize(image[:, left : image.shape[1] - left], (640, 480))
                (WORK / "vga" / name).mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(WORK / "vga" / name / path.name), image)
    return WORK


@cache
def enrolled(system):
    """The folder with that system's model of the 100 people."""
    (folder := people() / system).mkdir()
    contest(system, "train", WORK / "enrol", folder, cores=2)
    return folder


def repeated(count):
    """A folder per person with `count` links to the probes, and a CSV of true claims."""
    folder, paths, rows = (
        people() / f"repeated-{count}",
        pictures(WORK / "probes"),
        ["image,person"],
    )
    if not folder.exists():
        for number in range(count):
            path = paths[number * 7 % len(paths)]
            link = folder / path.parent.name / f"{number}.jpg"
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(path)
            rows.append(f"{link},{path.parent.name}")
        folder.with_suffix(".csv").write_text("\n".join(rows))
    return folder, folder.with_suffix(".csv")
