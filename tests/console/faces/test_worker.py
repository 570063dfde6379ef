"""Real worker processes: their limits, and how they end."""

import io
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import cv2
import pillow_heif
import psutil
import pytest
from PIL import ExifTags, Image

from consoles import ADA, BEN, Console, photo
from facevote.media.pictures import encode
from facevote_console.faces import new_files
from facevote_console.faces import worker as workers
from facevote_console.faces.values import Source, Tools
from facevote_console.faces.worker import CutShort, Stopped, TooSlow, Worker, others_paused
from support import portrait, wait_until
from worker_tasks import Allocate, Crash, Hang, Pid

pytestmark = pytest.mark.slow


@pytest.fixture
def worker():
    yield (made := Worker(niceness=0))
    made.stop()


def test_a_task_that_crashes_hangs_or_takes_too_much_costs_only_itself(worker):
    assert worker.do(Allocate(100)) == 100
    with pytest.raises(CutShort):
        worker.do(Allocate(600))
    assert worker.do(Allocate(600, is_memory_limited=False)) == 600
    with ThreadPoolExecutor(3) as threads:
        crash, hang, good = (threads.submit(worker.do, x) for x in (Crash(), Hang(0.2), Pid()))
    assert (type(crash.exception()), type(hang.exception())) == (CutShort, TooSlow)
    assert good.result() > 0


def test_stopping_ends_what_runs_and_what_waits(worker):
    pid = worker.do(Pid())
    with ThreadPoolExecutor(2) as threads:
        running = threads.submit(worker.do, Hang())
        wait_until(lambda: worker.progress)
        waiting = threads.submit(worker.do, Hang())
        worker.stop()
    assert [type(each.exception()) for each in (running, waiting)] == [Stopped, Stopped]
    assert not psutil.pid_exists(pid)
    with pytest.raises(Stopped):
        worker.do(Pid())


def test_a_worker_that_rested_or_was_killed_starts_again(worker, monkeypatch):
    first = worker.do(Pid())
    worker.rest_if_idle()
    assert worker.do(Pid()) == first
    monkeypatch.setattr(workers, "IDLE", 0)
    worker.rest_if_idle()
    assert not psutil.pid_exists(first)
    psutil.Process(second := worker.do(Pid())).kill()
    wait_until(lambda: not psutil.pid_exists(second))
    with suppress(CutShort):  # one task may come before the pool has noticed
        worker.do(Pid())
    assert worker.do(Pid()) not in (first, second)


@pytest.fixture
def trainer():
    yield (made := Worker(niceness=0))
    made.stop()


def test_a_pause_ends_an_idle_worker_and_its_tasks_go_before_the_next_pause(worker, trainer):
    idle, own = trainer.do(Pid()), worker.do(Pid())
    with ThreadPoolExecutor(1) as threads:
        with others_paused(worker):
            assert not psutil.pid_exists(idle)
            training = threads.submit(trainer.do, Pid())
            wait_until(lambda: trainer._waiting)
            assert worker.do(Pid()) == own and not training.done()
        with others_paused(worker):
            assert not psutil.pid_exists(training.result(timeout=30))


def test_only_a_large_picture_waits_for_a_training(worker, trainer, tmp_path):
    def decode(name, size):
        Image.fromarray(portrait(ADA)).resize(size).save(path := tmp_path / name)
        return new_files.decode(worker, Tools("classic", None), [Source(name, path, tmp_path)])

    with ThreadPoolExecutor(2) as threads:
        try:
            threads.submit(trainer.do, Hang())
            wait_until(lambda: trainer.progress)
            large = threads.submit(decode, "large.bmp", (6000, 5000))
            wait_until(new_files._next_large_file.locked)
            assert decode("phone.jpg", (8064, 6048)) == {}
            assert not large.done()
        finally:
            trainer.stop()
        assert large.result() == {}


def family_of(console):
    process = psutil.Process(console.child.pid)
    return [process, *process.children(recursive=True)]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    """100 seconds of Ada in 4K, which is more than is ever read."""
    folder = tmp_path_factory.mktemp("clips")
    still, short, long = (folder / name for name in ("still.jpg", "short.mp4", "long.mp4"))
    still.write_bytes(encode(cv2.resize(portrait(ADA), (3840, 2160))))
    ffmpeg("-loop", 1, "-r", 30, "-i", still, "-frames:v", 10, "-preset", "ultrafast", short)
    ffmpeg("-stream_loop", 300, "-i", short, "-c", "copy", long)
    return long.read_bytes()


@pytest.mark.needs("ffmpeg")
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_long_clip_holds_up_neither_photos_nor_the_consoles_end(console, long_clip, ending):
    ada, ben = console.add("Ada"), console.add("Ben")
    with ThreadPoolExecutor(1) as threads:
        clip = threads.submit(console.upload, ada, long_clip)
        wait_until(lambda: any(map(has_an_upload_open, family_of(console)[1:])))
        assert [console.upload(ben, photo(BEN, n))["kept"] for n in (1, 2)] == [1, 1]
        assert not clip.done()
        family = family_of(console)
        getattr(console, ending)()
    wait_until(lambda: all(map(has_ended, family)), 5)
    assert "leaked" not in console.output.read_text() or ending == "kill"


def has_an_upload_open(process):
    with suppress(psutil.Error):
        return any("incoming" in file.path for file in process.open_files())


class PeakMemory:
    """The most that a console and its workers had resident together, in MB."""

    def __init__(self, console):
        self.megabytes, self._console, self._done = 0, console, threading.Event()

    def __enter__(self):
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._done.set()

    def _watch(self):
        while not self._done.wait(0.01):
            with suppress(psutil.Error):
                total = sum(each.memory_info().rss for each in family_of(self._console))
                self.megabytes = max(self.megabytes, total / 2**20)


def saved(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.needs("ffmpeg")
def test_no_upload_takes_the_console_over_a_gigabyte(tmp_path, networks, long_clip, monkeypatch):
    monkeypatch.setattr(pillow_heif.options, "GRID_TILE_SIZE", 512)  # as a phone does
    pillow_heif.register_heif_opener()
    phone = Image.fromarray(cv2.resize(portrait(ADA), (8000, 6000))).convert("RGB")
    (on_its_side := Image.Exif())[ExifTags.Base.Orientation] = 6
    quick = {"preset": "ultrafast"}
    heic = saved(phone.rotate(90, expand=True), "HEIF", exif=on_its_side, enc_params=quick)
    honest = [
        heic,
        heic,  # the first must leave nothing behind
        saved(phone, "JPEG", progressive=True),
        saved(phone, "PNG", compress_level=1),
    ]
    grey = "-f", "lavfi", "-i", "color=gray:s=10240x10240:r=1"
    ffmpeg(*grey, "-frames:v", 3, "-preset", "ultrafast", tmp_path / "wide.mp4")
    hostile = [
        ((tmp_path / "wide.mp4").read_bytes(), "limit of 4K"),
        (saved(Image.new("1", (10900, 10900)), "PNG", transparency=0), "megapixels"),
        (saved(Image.new("P", (7100, 7100)), "PNG", transparency=0), "memory"),
        (saved(Image.new("CMYK", (10900, 10900)), "JPEG", progressive=True), "memory"),
    ]
    console = Console(tmp_path / "site", "--models", networks, profile="deep")
    with console, PeakMemory(console) as peak, ThreadPoolExecutor(1) as threads:
        console.api.timeout = 600
        console.call("POST", "doors", {"name": "Front"})
        clip = threads.submit(console.upload, console.add("In a clip"), long_clip)
        for number, data in enumerate(honest):
            assert console.upload(console.add(f"Person {number}"), data)["kept"] == 1
        assert clip.result()["kept"] >= 1
        for number, (data, cause) in enumerate(hostile):
            ben = console.add(f"Ben {number}", BEN, [1])  # so that a training runs meanwhile
            assert cause in console.upload(ben, data)["left_out"][0]["reason"]
    print(f"peak: {peak.megabytes:.0f} MB")
    assert peak.megabytes < 850
