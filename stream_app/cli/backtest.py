"""`sitcast backtest`"""

import signal
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click
from pydantic import TypeAdapter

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
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that temporary files are removed
    backtest = Backtest(settings, out, labels, progress=True)
    if series:
        summary = backtest.of_series(series)
    elif topics:
        summary = backtest.of_topics(_moment(since), _moment(until))
    else:
        summary = backtest.of_files(*files)
    click.echo(overview(summary, out))
    if summary.warnings:
        click.secho(f"\nWarning: {doubts(summary.warnings, summary.accounting)}", err=True, fg="yellow")


def _moment(text: str | None) -> datetime | None:
    if text is None:
        return None
    with suppress(ValueError, OverflowError):
        return datetime.now(UTC) - timedelta(seconds=TypeAdapter(Seconds).validate_python(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    raise UserError(f'"{text}" is not a time; write one such as 2026-03-01T10:00, or an age such as 7d.')
