import gc
import os
import shutil
import signal

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["GPIOZERO_PIN_FACTORY"] = "mock"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # pytest-xdist already fills the cores

import hypothesis
import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from benchmarks.data import DATA, NETWORKS
from doors import WIRING
from facevote import Recognizer
from facevote_trainer import train
from facevote_trainer.photos.orl import write_orl

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("quick")
# A run in a shell's background ignores Ctrl-C, and so would the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run the slow tests too; fail on a skip")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    # A test of a live door mostly waits, and the slow tests have many of them.
    return os.cpu_count() + (2 if config.getoption("--all") else 1)


def pytest_collection_finish():
    gc.freeze()  # the imported libraries are most of what each collection would search


def pytest_runtest_setup(item):
    if item.get_closest_marker("slow") and not item.config.getoption("--all"):
        pytest.skip("slow, or installs packages: pass --all")
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if not shutil.which(program):
                pytest.skip(f"{program} is not installed")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--all"):
        report.outcome, report.longrepr = "failed", f"--all allows no skip: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """No test touches the real cache, log or settings."""
    folder = tmp_path_factory.mktemp("home")
    (folder / "door.toml").write_text("version = 1\n")
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    monkeypatch.setenv("FACEVOTE_CONFIG", str(folder / "door.toml"))
    monkeypatch.delenv("FACEVOTE_MODELS", raising=False)
    return folder


@pytest.fixture
def config(tmp_path):
    """A lock on pin 17, and a log beside the settings."""
    (path := tmp_path / "door.toml").write_text(WIRING)
    return path


@pytest.fixture
def pins():
    Device.pin_factory = MockFactory()
    yield Device.pin_factory
    Device.pin_factory.reset()


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip(f"the research data is not in {DATA}")
    return DATA


@pytest.fixture(scope="session")
def networks():
    if not NETWORKS.is_dir():
        pytest.skip(f"the networks are not in {NETWORKS}")
    return NETWORKS


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Five ORL photos each of s05, s06, s12 and s13."""
    return write_orl(tmp_path_factory.mktemp("photos"), (5, 6, 12, 13), range(1, 6))


def saved(factory, *arguments, **options):
    path = factory.mktemp("model") / "model.onnx"
    train(*arguments, cache=False, **options).save(path)
    return path


@pytest.fixture(scope="session")
def model(tmp_path_factory, photos):
    return saved(tmp_path_factory, photos, "classic")


@pytest.fixture(scope="session")
def other_model(tmp_path_factory):
    """Knows s05, and s27, who is a stranger to `model`."""
    folder = write_orl(tmp_path_factory.mktemp("photos"), (5, 27), range(1, 7))
    return saved(tmp_path_factory, folder, "classic")


@pytest.fixture(scope="session")
def recognizer(model):
    return Recognizer.load(model)


@pytest.fixture(scope="session")
def deep_model(tmp_path_factory, photos, networks):
    """Knows the same people as `model`."""
    return saved(tmp_path_factory, photos, models=networks)


@pytest.fixture(scope="session")
def webcam_model(tmp_path_factory, data, networks):
    return saved(tmp_path_factory, data / "webcam/enrol", models=networks)
