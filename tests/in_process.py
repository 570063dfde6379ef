"""A real console in this process, on a clock that the test sets. It has no port and no workers."""

import time
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx
from anyio.from_thread import start_blocking_portal

from consoles import Api, Browser
from facevote_console.auth import accounts, sessions, tokens
from facevote_console.db.database import Database
from facevote_console.jobs import Jobs
from facevote_console.site import preferences, sent_forms
from facevote_console.site.clock import Clock
from facevote_console.site.core import TERMINAL, Site
from facevote_console.storage.folder import DATABASE
from facevote_console.training import training
from facevote_console.web.app import application, make_app
from facevote_console.web.once import RecentForms
from facevote_console.web.request import Console
from facevote_models.private import private_folder
from facevote_trainer.profiles.classic import Classic

URL = "http://127.0.0.1:8470"
MONDAY_NOON = datetime(2030, 1, 7, 12, tzinfo=UTC)


class Time:
    """The true time, which stands still until the test moves it."""

    def __init__(self):
        # With a fraction, sums of days could fall a hair short of an exact limit.
        self.now, self.seconds = MONDAY_NOON, float(round(time.monotonic()))

    def advance(self, **how_long):
        self.now += timedelta(**how_long)
        self.seconds += timedelta(**how_long).total_seconds()


class ConsoleClock(Clock):
    def __init__(self, true_time):
        self.true_time, self.error, self.known = true_time, timedelta(), True

    def stamp(self):
        return (self.true_time.now + self.error).timestamp()

    def seconds(self):
        return self.true_time.seconds

    def is_known(self):
        return self.known


SPACES, learn = {}, Classic.learn


def learn_once(profile, faces, labels):
    """Most tests train on the same few faces, and fitting them again would only take time."""
    key = sha256(faces.tobytes() + labels.tobytes()).digest(), profile.recipe
    if key not in SPACES:
        if len(SPACES) == 32:
            del SPACES[next(iter(SPACES))]
        SPACES[key] = learn(profile, faces, labels)
    return SPACES[key]


@cache
def blank_database():
    """Return a database on which every migration has run, so that each test need not run them."""
    with TemporaryDirectory() as folder:
        Database(path := Path(folder, DATABASE)).close()
        return path.read_bytes()


SPARE_APPS = []


@contextmanager
def borrowed_app(console):
    """Building the routes takes longer than most tests, so a closed console hands its own on."""
    app = SPARE_APPS.pop() if SPARE_APPS else make_app(console)
    app.state.update(console=console, forms=RecentForms(console))
    app.csrf_config.secret = sent_forms.signing_key(console.site)
    app.csrf_config.cookie_name = console.form_cookie_name
    yield app
    SPARE_APPS.append(app)


class InlineWorker:
    progress = None

    def do(self, task):
        with patch.object(Classic, "learn", learn_once):
            return task.run(lambda progress: None)

    def stop(self):
        pass


class InProcessConsole(Api):
    """Nothing happens in the background: a test calls `train`, and has each door `sync`."""

    def __init__(self, root, true_time=None):
        self.root, self.url, self.time = root, URL, true_time or Time()
        self.clock, self.transport = ConsoleClock(self.time), httpx.MockTransport(self._answer)
        if not root.exists():
            private_folder(root).chmod(0o700)
            (root / DATABASE).touch(0o600)
            (root / DATABASE).write_bytes(blank_database())
        self.start()
        preferences.change(self.site, TERMINAL, profile="classic", timezone="UTC")
        self.api = self.client(tokens.add_token(self.site, TERMINAL, "tests", "owner"))
        self.sql("UPDATE tokens SET ends = NULL WHERE name = 'tests'")  # tests move the clock far

    def start(self):
        self._parts = parts = ExitStack()
        self.site = parts.enter_context(closing(Site.open_or_make(self.root, clock=self.clock)))
        self.site.inspector = self.site.trainer = InlineWorker()
        console = Console(self.site, Jobs(self.site), False)
        app = parts.enter_context(borrowed_app(console))
        self._portal = parts.enter_context(start_blocking_portal())
        with patch("facevote_console.web.app.make_app", return_value=app):
            self._app = httpx.ASGITransport(self._portal.call(application, console, ()))

    def close(self):
        self._parts.close()

    def restart(self):
        self.close()
        self.start()

    def train(self):
        if not self.site.is_trained:
            training.train(self.site)

    def link(self, account=None):
        return f"/welcome/{accounts.recover(self.site, TERMINAL, account)}"

    def owner(self):
        """Return a browser in which the first owner is signed in. It hashes no password."""
        with self.site.db.write():
            if not accounts.has_owner(self.site):
                accounts.add_account(self.site, TERMINAL, "Olga", "owner")
                self.site.db.sqlite.execute("UPDATE accounts SET password = '' WHERE key = 'olga'")
            (id,) = self.site.db.sqlite.execute(
                "SELECT id FROM accounts WHERE key = 'olga'"
            ).fetchone()
            secret = sessions.begin_session(self.site, id, "A test")
        browser = Browser(self.url, self.transport)
        browser.cookies.set(f"facevote-{self.site.id[:8]}", secret)
        return browser

    def _answer(self, request):
        async def answer():
            response = await self._app.handle_async_request(request)
            content = await response.aread()
            return httpx.Response(response.status_code, headers=response.headers, content=content)

        return self._portal.call(answer)
