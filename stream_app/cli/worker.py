"""`sitcast worker`."""

import asyncio

import click

from stream_app.cli.options import settings_option
from stream_app.settings import Settings


@click.command("worker")
@settings_option
def command(settings: Settings) -> None:
    """Turn the source topics into forecasts and alerts, until interrupted.

    To scale out, start more workers with the same settings, on this host or others.
    """
    from stream_app.logs import configure_logs
    from stream_app.worker.service import run_worker

    configure_logs(settings.log_level)
    asyncio.run(run_worker(settings))
