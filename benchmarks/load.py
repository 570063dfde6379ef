"""The console under load, with the deep profile. It needs ffmpeg, to make its clips.

python -m benchmarks.load [lock_down memory]

lock_down   from a lock-down to a real door, with 70 uploads waiting and 1,000 idle connections
memory      the peak of the console and its workers together, for the worst uploads
"""

import io
import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pillow_heif
from PIL import Image

from benchmarks.console import fresh, show  # it puts the tests' tools on the path
from consoles import ADA, Console, photo
from crowds import Crowd, megabytes, silent
from facevote_console.limits import MAX_FILES_AT_ONCE, MAX_UPLOAD_BYTES, MAX_UPLOADS
from support import portrait, wait_until

UPLOADS, IDLE, LOCK_DOWNS = 70, 1000, 10
UHD = 3840, 2160


def clip(work, size, seconds, *options):
    """Return a clip of a face: two seconds of H.264 at 30 frames a second, over and over."""
    Image.fromarray(portrait(ADA)).save(work / "face.png")
    ffmpeg = ["ffmpeg", "-y", "-loglevel", "error"]
    still = ["-loop", "1", "-framerate", "30", "-i", "face.png", "-t", "2"]
    coding = ["-vf", "scale={}:{}".format(*size), "-preset", "ultrafast", "-crf", "45"]
    coding += ["-pix_fmt", "yuv420p", *options]
    subprocess.run([*ffmpeg, *still, *coding, "short.mp4"], cwd=work, check=True)
    repeated = ["-stream_loop", str(seconds // 2 - 1), "-i", "short.mp4", "-c", "copy"]
    subprocess.run([*ffmpeg, *repeated, "clip.mp4"], cwd=work, check=True)
    return (work / "clip.mp4").read_bytes()


def picture(size, kind, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(portrait(ADA)).resize(size).convert(mode).save(file, kind, **options)
    return file.getvalue()


def lock_down():
    work = fresh("load-lock-down")
    long_clip, times, waiting, held = clip(work, UHD, 598), [], [], []
    with Console(work / "site", profile="deep") as console:
        ada = console.add("Ada", ADA)
        with console.pair(work / "door") as door, Crowd(console) as crowd:
            door.sync()
            uploads = []
            for _ in range(LOCK_DOWNS):
                uploads = silent(uploads)
                while len(uploads) < UPLOADS + 5:  # a few may finish meanwhile
                    uploads.append(crowd.upload(ada, "clip.mp4", long_clip))
                with Crowd(console) as strangers:
                    idle = [strangers.connect() for _ in range(IDLE)]
                    times.append(seconds_to_reach(door, locked_down=True))
                    waiting.append(len(silent(uploads)))
                    held.append(len(silent(idle)))
                seconds_to_reach(door, locked_down=False)
                time.sleep(1)
            began = time.monotonic()
            console.stop()
            stopping = time.monotonic() - began
    print(f"At least {min(waiting)} uploads of a 10-minute 4K clip were waiting.")
    print(f"{IDLE:,} idle connections were opened each time; the console kept {min(held)} or more.")
    show("From a lock-down to the door (target: 1 s)", times)
    print(f"The console stopped in {stopping:.1f} s.")
    shutil.rmtree(work)


def seconds_to_reach(door, **change):
    """Send a change on a new connection, and wait until the door says that it has taken it in."""
    count = len(door.events("reloaded"))
    with door.console.client("") as api:
        api.headers = door.console.api.headers
        began = time.monotonic()
        api.patch(f"doors/{door.id}", json=change).raise_for_status()
    wait_until(lambda: door.events("reloaded")[count:], 120)
    return time.monotonic() - began


def worst_uploads(work):
    """Yield a title, the files of one request, and how many such requests are sent at once."""
    pillow_heif.register_heif_opener()
    phone, largest = (8064, 6048), (12600, 9450)
    yield "A 10-minute 4K clip", [("a.mp4", clip(work, UHD, 598))], 1
    deep = "-preset", "veryfast", "-refs", "16", "-pix_fmt", "yuv444p10le"
    yield "4 clips in 4K, 10 bits, 16 references", [("a.mp4", clip(work, UHD, 10, *deep))], 4
    yield "An 8K clip", [("a.mp4", clip(work, (7680, 4320), 4))], 1
    yield "A PNG of 119 megapixels", [("a.png", picture(largest, "PNG", "1"))], 1
    yield "A PNG of 49 megapixels, with alpha", [("a.png", picture(phone, "PNG", "RGBA"))], 1
    progressive = picture(largest, "JPEG", progressive=True, subsampling=0)
    yield "A progressive JPEG of 119 megapixels", [("a.jpg", progressive)], 1
    quickly = {"preset": "ultrafast"}
    yield "A HEIC of 49 megapixels", [("a.heic", picture(phone, "HEIF", enc_params=quickly))], 1
    yield "A WebP of 49 megapixels", [("a.webp", picture(phone, "WEBP", method=0))], 1
    yield "A TIFF of 49 megapixels, not packed", [("a.tif", picture(phone, "TIFF", "RGBA"))], 1
    many = [("a.jpg", picture(phone, "JPEG"))] * MAX_FILES_AT_ONCE
    yield f"{MAX_FILES_AT_ONCE} JPEGs of 49 megapixels", many, 1
    yield "500 MB that is no picture", [("a.jpg", os.urandom(MAX_UPLOAD_BYTES - 2**16))], 1
    padded = photo(ADA, 7) + np.random.default_rng(0).bytes(2**20)
    yield f"{MAX_UPLOADS} requests of ten 1 MB files", [("a.png", padded)] * 10, MAX_UPLOADS


@contextmanager
def sampling_memory(pid):
    """Give a list to which the memory of a process and its workers is added every 10 ms.

    Each sample is all that is resident, which counts a shared library once for each process, and
    then the part that is the processes' own.
    """
    samples, is_over = [], threading.Event()

    def sample():
        while not is_over.wait(0.01):
            samples.append((megabytes(pid), megabytes(pid, "RssAnon")))

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        is_over.set()
        sampler.join()


def memory():
    work, peaks = fresh("load-memory"), []
    with Console(work / "site", profile="deep") as console:
        owner = console.browser()
        owner.timeout = 900
        console.call("POST", "doors", {"name": "Front"})
        for title, files, at_once in worst_uploads(work):
            # Their first photo wakes both workers, as on a site where people are being enrolled.
            ada = console.add("Ada", ADA, [1])
            path = f"/people/{ada}/photos"
            with sampling_memory(console.child.pid) as samples, ThreadPoolExecutor(at_once) as pool:
                parts = [("file", each) for each in files]
                sent = [pool.submit(owner.submit, path, files=parts) for _ in range(at_once)]
                statuses = {each.result().status_code for each in sent}
                time.sleep(2)  # the training that follows
            resident, own = np.max(samples, axis=0)
            peaks.append(resident)
            kept = len(console.get(f"people/{ada}/photos")) - 1
            console.call("DELETE", f"people/{ada}")
            outcome = f"status {statuses}, {kept} kept"
            print(f"  {title:42} {resident:5.0f} MB ({own:.0f} not shared), {outcome}", flush=True)
    print(f"At most {max(peaks):.0f} MB (target: 1,024)")
    shutil.rmtree(work)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("lock_down", "memory"):
        {"lock_down": lock_down, "memory": memory}[chosen]()
