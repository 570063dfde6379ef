"""The `facevote` command. Subcommands load when called, so the runtime needs no extras."""

import logging
import os
import signal
import sys
from importlib import import_module
from keyword import iskeyword
from typing import Any, NamedTuple

import click
import cv2

from facevote.cli.terminal import Messages, tell
from facevote_models.errors import FacevoteError

RUNTIME = "facevote.cli.commands"
TRAINER = "facevote_trainer.commands"
DEVICE = "facevote_device.cli.commands"
LOG = "facevote_device.cli.log_command"
DEPLOY = "facevote_device.cli.deploy_commands"
KEYS = "facevote_device.cli.key_commands"
CLOCK = "facevote_device.cli.clock_command"
SIGN = "facevote_device.cli.sign_command"
PAIR = "facevote_device.cli.pair_command"
SERVE = "facevote_console.cli.serve_command"
IMPORT = "facevote_console.cli.import_command"
LOGINS = "facevote_console.cli.login_commands"
BACKUPS = "facevote_console.cli.backup_commands"


class Entry(NamedTuple):
    module: str
    extra: str  # that it needs
    about: str


COMMANDS = {
    "serve": Entry(SERVE, "console", "Run a site's console: its people and doors, in a browser."),
    "demo": Entry(TRAINER, "demo", "Train and test on public faces."),
    "train": Entry(TRAINER, "train", "Fit a model to a folder per person."),
    "inspect": Entry(RUNTIME, "", "Say what a model holds."),
    "identify": Entry(RUNTIME, "", "Name the faces in pictures and videos."),
    "verify": Entry(RUNTIME, "", "Check a CSV of claims."),
    "evaluate": Entry(TRAINER, "train", "Measure a model on labelled photos."),
    "door": Entry(DEVICE, "door", "Watch a camera and run a door."),
    "check": Entry(DEVICE, "door", "Say who a door lets in, and when."),
    "revoke": Entry(DEVICE, "door", "Refuse someone at a door, at once."),
    "clock": Entry(CLOCK, "door", "Say whether a door's time is known, or confirm it."),
    "pin": Entry(KEYS, "door", "Give someone a PIN, at a door with no console."),
    "card": Entry(KEYS, "door", "Give someone a card, at a door with no console."),
    "secure-reader": Entry(KEYS, "door", "Give a new OSDP reader its key."),
    "erase": Entry(TRAINER, "all", "Remove someone from the photos, the model and the doors."),
    "enrol": Entry(DEVICE, "door", "Take someone's photos with the door's camera."),
    "log": Entry(LOG, "door", "Read, export or erase the door's audit log."),
    "doctor": Entry(DEVICE, "door", "Check a door's set-up."),
    "aim": Entry(DEVICE, "door", "Show the camera's view, and adopt it as the scene."),
    "sign": Entry(SIGN, "door", "Write a sign that tells people to turn."),
    "pair": Entry(PAIR, "door", "Give a door a console."),
    "deploy": Entry(DEPLOY, "door", "Send a model to doors over ssh."),
    "receive": Entry(DEPLOY, "door", "Take in a model (deploy runs this)."),
    "relock": Entry(DEVICE, "door", "Drive the lock shut (the service runs this)."),
    "import": Entry(IMPORT, "console", "Bring photos, rules and an audit log into a site."),
    "token": Entry(LOGINS, "console", "Print a new token for a site's API."),
    "recover": Entry(LOGINS, "console", "Print a link with which an owner sets a new password."),
    "backup": Entry(BACKUPS, "console", "Save a site as one file."),
    "restore": Entry(BACKUPS, "console", "Make a site from a backup."),
    "study": Entry("facevote_trainer.study.command", "train", "Rerun the papers' experiments."),
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        function = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name.replace("-", "_")
        return getattr(import_module(COMMANDS[cmd_name].module), function)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.about) for name, command in COMMANDS.items()])

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            ctx.meta["extra"] = COMMANDS[args[0]].extra
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn what users can cause into one line and exit status 2."""
        try:
            return super().invoke(ctx)
        except ModuleNotFoundError as error:
            extra = ctx.meta.get("extra") or "all"
            problem = f"{error.name} is missing: install facevote with its [{extra}] extra"
        except FacevoteError as error:
            problem = str(error)
        except BrokenPipeError:
            raise
        except OSError as error:
            problem = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        except MemoryError:
            problem = "out of memory"
        except KeyboardInterrupt:
            tell("Interrupted.")
            ctx.exit(130)
        tell(f"Error: {problem}")
        ctx.exit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="facevote")
def facevote() -> None:
    """Face recognition for a door, by weighted regional voting."""
    for package in ("facevote", "facevote_trainer", "facevote_device", "facevote_console"):
        logger = logging.getLogger(package)
        logger.handlers = [Messages()]
        logger.setLevel(logging.INFO)


def main() -> None:
    os.umask(0o077)  # whatever a command writes may hold faces or names
    cv2.setNumThreads(1)  # OpenCV's idle workers spin, and its jobs here are too small to share
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so clean-ups run
    facevote(prog_name="facevote")
