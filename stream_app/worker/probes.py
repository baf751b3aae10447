"""The worker's HTTP port: metrics, readiness and liveness."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import structlog
from aiohttp import web
from prometheus_client import CollectorRegistry
from prometheus_client.aiohttp import make_aiohttp_handler

from stream_app.errors import UserError
from stream_app.settings.worker import WorkerSettings

log = structlog.get_logger()
DEFAULT_PORTS = range(6066, 6166)


@asynccontextmanager
async def serve_probes(
    settings: WorkerSettings, registry: CollectorRegistry, probes: dict[str, Callable[[], bool]]
) -> AsyncIterator[None]:
    """Each probe answers 200 or 503 at its path."""

    async def probe(request: web.Request) -> web.Response:
        return web.Response(text="ok\n") if probes[request.path]() else web.Response(status=503, text="no\n")

    app = web.Application()
    app.add_routes(
        [web.get("/metrics", make_aiohttp_handler(registry)), *(web.get(path, probe) for path in probes)]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await _listen(runner, settings)
        log.info("Serving metrics and probes", host=settings.host, port=runner.addresses[0][1])
        yield
    finally:
        await runner.cleanup()


async def _listen(runner: web.AppRunner, settings: WorkerSettings) -> None:
    ports = DEFAULT_PORTS if settings.port is None else [settings.port]
    for port in ports:
        try:
            await web.TCPSite(runner, settings.host, port).start()
            return
        except OSError as error:
            if port == ports[-1]:
                cause = error.strerror
                raise UserError(
                    f"Cannot listen on {settings.host}:{port}: {cause}. Set another worker.host or worker.port."
                ) from None
