"""`sitcast dashboard`."""

import asyncio
import signal

import click

from stream_app.cli.options import settings_option
from stream_app.logs import configure_logs
from stream_app.settings import Settings
from stream_app.web.dashboard.server import run_dashboard


@click.command()
@settings_option
@click.option("--host", help="The address to listen on; any but loopback needs dashboard.token.")
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes any free port.  [default: 8066]")
def command(settings: Settings, host: str | None, port: int | None) -> None:
    """Serve the live web view, and print its address."""
    configure_logs(settings.log_level)
    chosen = {key: value for key, value in {"host": host, "port": port}.items() if value is not None}
    dashboard = settings.dashboard.model_copy(update=chosen)
    asyncio.run(_until_stopped(settings.model_copy(update={"dashboard": dashboard})))


async def _until_stopped(settings: Settings) -> None:
    running = asyncio.create_task(run_dashboard(settings, on_listening=click.echo))
    for stop in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(stop, running.cancel)
    await asyncio.wait([running])
    if not running.cancelled():
        running.result()
