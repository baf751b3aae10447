"""`sitcast check`."""

import asyncio
import json

import click

from stream_app.check import check
from stream_app.check.finding import Finding
from stream_app.cli.options import settings_option
from stream_app.errors import UserError
from stream_app.settings import Settings
from stream_app.terminal import harmless

COLOURS = {"ok": "green", "warning": "yellow", "FAILED": "red"}


@click.command()
@click.option(
    "--sample",
    type=click.IntRange(1, 100_000),
    default=500,
    show_default=True,
    help="How many of the latest records to read from each source partition.",
)
@click.option("--json", "as_json", is_flag=True, help="Print each finding as one line of JSON.")
@settings_option
def command(sample: int, as_json: bool, settings: Settings) -> None:
    """Check the settings, broker, topics, sensors and sinks, changing nothing.

    The exit status is 2 if anything FAILED; warnings leave it at 0.
    """

    async def show() -> int:
        failures = 0
        async for finding in check(settings, sample):
            click.echo(json.dumps(finding._asdict()) if as_json else _line(finding))
            failures += finding.status == "FAILED"
        return failures

    if failures := asyncio.run(show()):
        raise UserError(f"{failures} of the checks failed.")


def _line(finding: Finding) -> str:
    status = click.style(f"{finding.status:<8}", fg=COLOURS[finding.status])
    return f"{status} {harmless(f'{finding.subject}: {finding.message}')}"
