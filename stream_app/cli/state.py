"""`sitcast state`."""

import asyncio

import click
import orjson

from stream_app.cli.options import settings_option
from stream_app.settings import Settings
from stream_app.worker import admin


@click.group("state")
def command() -> None:
    """Inspect the checkpoints of a deployment, or reset a zone's model."""


@command.command("list")
@settings_option
def list_rows(settings: Settings) -> None:
    """Print each checkpoint's key, shard and size, as JSON lines."""
    for key, (shard, size, _) in asyncio.run(admin.stored_rows(settings)).items():
        click.echo(orjson.dumps({"key": key.decode(errors="replace"), "shard": shard, "bytes": size}))


@command.command()
@click.argument("zone")
@settings_option
def show(zone: str, settings: Settings) -> None:
    """Print a zone's recent values and alert state at its last checkpoint, as JSON."""
    click.echo(orjson.dumps(asyncio.run(admin.describe_zone(settings, zone)), option=orjson.OPT_INDENT_2))


@command.command()
@click.argument("zone")
@settings_option
def reset(zone: str, settings: Settings) -> None:
    """Give a zone a new model, with the starting weights and no history. Its open incident stays."""
    asyncio.run(admin.reset_model(settings, zone))
    click.echo(f"The model of {zone} starts afresh with its next window.")


@command.command()
@click.argument("key")
@click.confirmation_option(prompt="What this checkpoint holds will be lost. Go on?")
@settings_option
def discard(key: str, settings: Settings) -> None:
    """Delete a checkpoint that a worker refuses to open, by the KEY in its message."""
    asyncio.run(admin.discard_row(settings, key.encode()))
    click.echo(f"Discarded {key}. Start the worker again.")
