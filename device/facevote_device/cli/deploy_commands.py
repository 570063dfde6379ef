"""The two ends of a deployment: deploy and receive."""

import sys
from pathlib import Path

import click

from facevote.cli.terminal import PATH, emit, json_option, say
from facevote_device.admin import deployment, erasing, receiving, revoking
from facevote_device.cli.options import config_option
from facevote_device.rules.loading import INSTALLED_MODEL

revoke_option = click.option("--revoke", metavar="NAME", help="As `facevote revoke`, at the door.")
erase_option = click.option("--erase", metavar="NAME", hidden=True)  # a step of `facevote erase`


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="MODEL HOST...")
@click.option("--rollback", is_flag=True, help="Go back to the previous model; name only hosts.")
@click.option("--forget-previous", is_flag=True, help="Keep no copy to roll back to.")
@revoke_option
@erase_option
@click.option("--ssh", default="ssh", show_default=True, help='Such as "ssh -i key -p 2222".')
@click.option("--receiver", default=deployment.RECEIVER, show_default=True, help="Command there.")
@json_option
def deploy(
    arguments: tuple[str, ...],
    rollback: bool,
    forget_previous: bool,
    revoke: str | None,
    erase: str | None,
    as_json: bool,
    **how: str,
) -> None:
    """Send MODEL to each HOST, which checks it and switches to it. Exits 1 if any fails."""
    switches = {"--rollback": rollback, "--forget-previous": forget_previous}
    flags = [flag for flag, is_given in switches.items() if is_given]
    flags += [f"--{key}={name}" for key, name in (("revoke", revoke), ("erase", erase)) if name]
    has_model = Path(arguments[0]).is_file() or arguments[0].lower().endswith(".onnx") or not flags
    model = Path(arguments[0]) if has_model and not rollback else None
    hosts = arguments[1:] if has_model else arguments
    if not hosts:
        raise click.UsageError("name at least one HOST")
    failed = False
    for outcome in deployment.deploy(model, hosts, flags, **how):
        failed |= not outcome.ok
        if as_json:
            emit(outcome._asdict())
        elif outcome.ok:
            say(f"{outcome.host}: {outcome.message}")
        else:
            say(f"{outcome.host}: FAILED: {outcome.message}")
    sys.exit(failed)


@click.command()
@click.option("--model", type=PATH, default=INSTALLED_MODEL, show_default=True)
@config_option
@click.option("--checksum", help="Read a model with this checksum from standard input.")
@click.option("--rollback", is_flag=True)
@click.option("--forget-previous", is_flag=True)
@revoke_option
@erase_option
def receive(
    model: Path,
    config: Path | None,
    checksum: str | None,
    rollback: bool,
    forget_previous: bool,
    revoke: str | None,
    erase: str | None,
) -> None:
    """The device's side of `facevote deploy`."""
    if erase:
        say(erasing.erase(erase, sys.stdin.buffer, checksum, model, config))
        return
    done = []
    if revoke:
        done.append(revoking.revoke(revoke, config, model))
    if checksum:
        done.append(receiving.receive(sys.stdin.buffer, checksum, model, config))
    if rollback:
        done.append(receiving.roll_back(model, config))
    if forget_previous:
        done.append(receiving.forget_previous(model))
    say(", and ".join(done) or "nothing to do")
