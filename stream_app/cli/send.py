"""`sitcast send`: publish log files to the source topics."""

import asyncio
from pathlib import Path

import click

from stream_app.cli.options import settings_option
from stream_app.kafka.send import send_files
from stream_app.settings import Settings
from stream_app.times import iso


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--topic", help="Send everything to this source topic.  [default: by kind of event]")
@settings_option
def command(files: tuple[Path, ...], topic: str | None, settings: Settings) -> None:
    """Publish log FILES to the source topics, merged by event time. `-` is standard input."""
    account = asyncio.run(send_files(files, settings, topic))
    topics = ", ".join(f"{count:,} to {name}" for name, count in account.by_topic.items() if count)
    click.echo(f"Sent {account.by_topic.total():,} records" + (f": {topics}." if topics else "."))
    if account.events:
        rewritten = f" ({account.rewritten:,} as native JSON)" if account.rewritten else ""
        span = f" from {iso(account.earliest)} to {iso(account.latest)}" if account.latest else ""
        click.echo(f"{account.events:,} hold events{rewritten}{span}.")
    if account.unreadable:
        click.echo(
            f"{account.unreadable:,} cannot be read, so workers will put them on {settings.rejected_topic}. "
            f"The first is {account.first_unreadable}."
        )
