"""`sitcast tail`."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any

import click
import msgspec
from pydantic import TypeAdapter, ValidationError

from stream_app.cli.options import settings_option
from stream_app.kafka import wording
from stream_app.kafka.tail import Record, Selection, tail
from stream_app.records import AlertRecord, ForecastRecord, RejectedRecord
from stream_app.settings import Settings
from stream_app.settings.base import Seconds

DEFAULT_LAST = 20
WORDINGS: dict[str, tuple[type, Callable[[Any], str]]] = {
    "forecasts": (ForecastRecord, wording.forecast_line),
    "alerts": (AlertRecord, wording.alert_line),
    "rejected": (RejectedRecord, wording.rejected_line),
}


def _time_ago(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    try:
        return None if text is None else time.time() - TypeAdapter[int](Seconds).validate_python(text)
    except ValidationError:
        raise click.BadParameter('write a duration such as "30m" or "2d"') from None


@click.command()
@click.argument("kind", type=click.Choice(list(WORDINGS)))
@click.option("--json", "as_json", is_flag=True, help="Print each record as one line of JSON.")
@click.option("-n", "--last", type=click.IntRange(0), help="Begin with this many of the latest records.")
@click.option("--from-beginning", is_flag=True, help="Begin with all that the topic holds.")
@click.option("--since", callback=_time_ago, metavar="DURATION", help="Begin this long ago, such as 2h.")
@click.option("--zone", "zones", multiple=True, metavar="ZONE", help="Only this zone; can be repeated.")
@click.option("--follow/--no-follow", "-f", default=True, help="Wait for new records (default), or stop.")
@settings_option
def command(
    kind: str,
    as_json: bool,
    last: int | None,
    from_beginning: bool,
    since: float | None,
    zones: tuple[str, ...],
    follow: bool,
    settings: Settings,
) -> None:
    """Print the latest 20 records of a topic, then new ones as they come.

    With --no-follow, print all that the topic holds, and stop.
    """
    if from_beginning and (last is not None or since is not None):
        raise click.UsageError("--from-beginning cannot be combined with --last or --since.")
    if follow and not from_beginning and last is None and since is None:
        last = DEFAULT_LAST
    topic = getattr(settings, f"{kind}_topic")

    async def show() -> None:
        async with aclosing(tail(settings, topic, Selection(last, since, zones, follow))) as records:
            async for record in records:
                print(_json_line(record) if as_json else _plain_line(record, kind), flush=follow)

    if follow:
        click.echo(f"Following {topic}. Ctrl-C stops.", err=True)
    with suppress(KeyboardInterrupt):
        asyncio.run(show())


def _json_line(record: Record) -> str:
    # All but printable ASCII is escaped, so this too is harmless to a terminal.
    return json.dumps(record, separators=(",", ":"))


def _plain_line(record: Record, kind: str) -> str:
    shape, describe = WORDINGS[kind]
    try:
        return describe(msgspec.convert(record, shape))
    except msgspec.ValidationError:
        return _json_line(record)  # from another release or program
