"""Runs the dashboard."""

import errno
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import NoReturn

from aiohttp import web
from aiohttp.http import HttpProcessingError

from stream_app.errors import UserError
from stream_app.kafka.client import admin
from stream_app.settings import Settings
from stream_app.settings.dashboard import DashboardSettings
from stream_app.web.dashboard.access import Gate
from stream_app.web.dashboard.feed import Feed
from stream_app.web.dashboard.routes import make_app
from stream_app.web.dashboard.store import Store

log = logging.getLogger(__name__)
# The complaint about a malformed request quotes its headers, and one of those may be the token.
log.addFilter(lambda record: not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError)))


async def run_dashboard(settings: Settings, on_listening: Callable[[str], object]) -> NoReturn:
    """Serve until cancelled. `on_listening` is given the address."""
    store = Store(settings)
    async with serving(store, settings.dashboard) as address:
        # Wrong settings for Kafka end the command here, whereas a later outage is waited out.
        async with admin(settings):
            on_listening(address)
        await Feed(settings, store).follow()


@asynccontextmanager
async def serving(store: Store, settings: DashboardSettings) -> AsyncIterator[str]:
    """Serve the store while the block runs, which is given the address."""
    runner = web.AppRunner(make_app(store, Gate(settings)), logger=log, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, settings)
        host, port, *_ = runner.addresses[0]
        yield f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: DashboardSettings) -> None:
    try:
        await web.TCPSite(runner, settings.host, settings.port).start()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                f"Port {settings.port} on {settings.host} is taken, perhaps by another dashboard. "
                "Choose another with --port or dashboard.port; 0 takes any free one."
            ) from None
        raise UserError(
            f"Cannot listen on {settings.host}, port {settings.port}: {error.strerror or error}. "
            "Check dashboard.host and dashboard.port."
        ) from None
