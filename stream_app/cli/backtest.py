"""`sitcast backtest`"""

import time
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import click
from pydantic import TypeAdapter, ValidationError

from stream_app.cli.options import settings_option
from stream_app.errors import UserError
from stream_app.settings import Settings
from stream_app.settings.base import Seconds

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--topics", is_flag=True, help="Read the source topics, with no consumer group.")
@click.option("--since", metavar="TIME", help="With --topics: an ISO 8601 event time, or an age such as 7d.")
@click.option("--until", metavar="TIME", help="With --topics: where to stop, in the same form.")
@click.option("--series", type=_FILE, help="Forecast ready-made values: CSV with time, value, optional zone.")
@click.option("--labels", type=_FILE, help="Score the alerts: CSV with start, end, optional zone and label.")
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder of the result."
)
@settings_option
def command(
    files: tuple[Path, ...],
    topics: bool,
    since: str | None,
    until: str | None,
    series: Path | None,
    labels: Path | None,
    out: Path,
    settings: Settings,
) -> None:
    """Replay log FILES, the source topics or a series through the production logic. Nobody is paged.

    Writes forecasts.jsonl, alerts.jsonl, summary.json and report.html.
    """
    from stream_app.backtest.run import Backtest
    from stream_app.backtest.text import doubts, overview

    if bool(files) + topics + bool(series) != 1:
        raise click.UsageError("Give one thing to replay: log files, --topics or --series FILE.")
    if (since or until) and not topics:
        raise click.UsageError("--since and --until need --topics.")
    backtest = Backtest(settings, out, labels, progress=True)
    if series:
        summary = backtest.of_series(series)
    elif topics:
        summary = backtest.of_topics(_moment(since, settings), _moment(until, settings))
    else:
        summary = backtest.of_files(files)
    click.echo(overview(summary, out))
    if summary.warnings:
        click.secho(f"\nWarning: {doubts(summary.warnings, summary.accounting)}", err=True, fg="yellow")


def _moment(text: str | None, settings: Settings) -> float | None:
    if text is None:
        return None
    try:
        return time.time() - TypeAdapter(Seconds).validate_python(text)
    except ValidationError:
        pass
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise UserError(f'"{text}" is not a time; write one such as 2026-03-01T10:00 or 7d.') from None
    return moment.replace(tzinfo=moment.tzinfo or ZoneInfo(settings.timezone)).timestamp()
