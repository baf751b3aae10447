"""The dashboard's pages, API and probes."""

from collections.abc import Callable

import msgspec
from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from stream_app.web import assets
from stream_app.web.dashboard import views
from stream_app.web.dashboard.access import Gate
from stream_app.web.dashboard.store import Store

PROBES = ("/healthz", "/readyz")


def make_app(store: Store, gate: Gate) -> web.Application:
    """Every route is behind the gate, and every answer carries the security headers."""

    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        gate.check(request, public=request.path in PROBES)
        return await handler(request)

    async def secure(_request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(headers)

    headers = _security_headers()
    app = web.Application(middlewares=[guard])
    app.on_response_prepare.append(secure)
    api = Api(store)
    app.add_routes(
        [
            web.get("/", _file(assets.markup_of("dashboard"), "text/html")),
            web.get("/style.css", _file(assets.style_of("dashboard"), "text/css")),
            web.get("/main.js", _file(assets.script_of("dashboard"), "text/javascript")),
            web.get("/plotly.js", _file(assets.chart_library(), "text/javascript")),
            web.get("/api/status", api.status),
            web.get("/api/zones", api.listing(views.zone_list)),
            web.get("/api/zone", api.zone),
            web.get("/api/incidents", api.listing(views.incident_list)),
            web.get("/api/sensors", api.listing(views.sensor_list)),
            web.get("/healthz", api.alive),
            web.get("/readyz", api.ready),
        ]
    )
    return app


class Api:
    """The handlers that answer from the store."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def status(self, _request: web.Request) -> web.Response:
        return _json(views.status(self._store))

    async def zone(self, request: web.Request) -> web.Response:
        detail = views.zone_detail(self._store, request.query.get("name", ""))
        return _json(detail) if detail else _json({"error": "No zone has this `name`."}, status=404)

    def listing(self, view: Callable[[Store, views.Query], views.Json]) -> Handler:
        async def handler(request: web.Request) -> web.Response:
            try:
                query = msgspec.convert(dict(request.query), views.Query, strict=False)
            except msgspec.ValidationError as error:
                return _json({"error": str(error)}, status=400)
            return _json(view(self._store, query))

        return handler

    async def alive(self, _request: web.Request) -> web.Response:
        return _json({"alive": True})

    async def ready(self, _request: web.Request) -> web.Response:
        """A lost broker leaves it ready, so that people can still reach the page that says so."""
        ready = not self._store.freshness.loading
        return _json({"ready": ready}, status=200 if ready else 503)


def _json(body: object, status: int = 200) -> web.Response:
    return web.Response(body=msgspec.json.encode(body), status=status, content_type="application/json")


def _file(text: str, content_type: str) -> Handler:
    body = text.encode()

    async def handler(_request: web.Request) -> web.Response:
        return web.Response(body=body, content_type=content_type, charset="utf-8")

    return handler


def _security_headers() -> dict[str, str]:
    policy = assets.security_policy(scripts="'self'", styles="'self'")
    return {
        "Content-Security-Policy": f"{policy}; connect-src 'self'; frame-ancestors 'none'",
        "Cross-Origin-Resource-Policy": "same-origin",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        hdrs.CACHE_CONTROL: "no-store",
        hdrs.SERVER: "Sitcast",
    }
