import asyncio
import base64
from contextlib import asynccontextmanager

import aiohttp
import pytest

from stream_app.errors import UserError
from stream_app.settings import Settings
from stream_app.web.dashboard.access import Gate
from stream_app.web.dashboard.server import serving
from stream_app.web.dashboard.store import Store
from tests.web.samples import MARKUP, encode, forecast

TOKEN = "a-token-that-is-long-enough"
PRIVATE = [
    "/",
    "/main.js",
    "/api/status",
    "/api/zones",
    "/api/zone?name=dmz",
    "/api/incidents",
    "/api/sensors",
]


@asynccontextmanager
async def dashboard(**options):
    settings = Settings(dashboard={"port": 0} | options)
    store = Store(settings)
    store.add_forecast(encode(forecast()))
    async with serving(store, settings.dashboard) as address, aiohttp.ClientSession(address) as client:
        yield client, store


async def statuses(client, routes, **headers):
    return {(await client.get(route, headers=headers)).status for route in routes}


def basic(password):
    return "Basic " + base64.b64encode(f"anyone:{password}".encode()).decode()


async def test_without_a_token_it_answers_only_to_loopback_names():
    async with dashboard() as (client, _):
        assert client._base_url.host == "127.0.0.1"
        for host in ("localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:8066", "[::1]"):
            assert await statuses(client, PRIVATE, Host=host) == {200}
        for host in ("example.com", "localhost.example.com:8066", "127.0.0.1.example.com", ""):
            assert await statuses(client, PRIVATE, Host=host) == {403}


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.7", "dashboard.example.com"])
def test_another_address_needs_a_token(host):
    with pytest.raises(UserError, match="needs a token"):
        Gate(Settings(dashboard={"host": host}).dashboard)


@pytest.mark.parametrize("token", ["", "secret"])
def test_a_short_token_is_refused(token):
    with pytest.raises(UserError, match="too short"):
        Gate(Settings(dashboard={"token": token}).dashboard)


async def test_a_token_guards_everything_but_the_probes():
    async with dashboard(token=TOKEN) as (client, _):
        for right in (f"Bearer {TOKEN}", basic(TOKEN)):
            assert await statuses(client, PRIVATE, Authorization=right, Host="wall.example.com") == {200}
        for wrong in ("", TOKEN, "Bearer ", f"Bearer {TOKEN}x", "Bearer é", "Basic é", basic(TOKEN[:-1])):
            assert await statuses(client, PRIVATE, Authorization=wrong) == {401}
        assert await statuses(client, ["/healthz"]) == {200}


async def test_a_malformed_request_does_not_put_the_token_in_the_log(caplog):
    async with dashboard(token=TOKEN) as (client, _):
        reader, writer = await asyncio.open_connection("127.0.0.1", client._base_url.port)
        writer.write(f"GET / HTTP/1.1\r\nAuthorization : Bearer {TOKEN}\r\n\r\n".encode())
        assert b" 400 " in await reader.readline()
        writer.close()
    assert TOKEN not in caplog.text


async def test_every_answer_forbids_inline_and_foreign_content():
    async with dashboard() as (client, _):
        for route in ("/", "/api/status", "/nothing"):
            policy = (await client.get(route)).headers["Content-Security-Policy"]
            assert policy.startswith("default-src 'none'; script-src 'self';") and "unsafe" not in policy


async def test_it_is_ready_once_it_has_loaded():
    async with dashboard() as (client, store):
        assert await statuses(client, ["/readyz"]) == {503}
        store.freshness.loading = False
        assert await statuses(client, ["/readyz"]) == {200}


async def test_the_api_gives_a_zone_of_any_name_and_explains_a_wrong_question():
    async with dashboard() as (client, store):
        store.add_forecast(encode(forecast(MARKUP, situation=42)))
        answer = await (await client.get("/api/zone", params={"name": MARKUP})).json()
        assert (answer["latest"]["zone"], answer["history"]["situation"]) == (MARKUP, [42])
        assert await statuses(client, ["/api/zone?name=nowhere", "/api/zone"]) == {404}
        for question in ("limit=many", "limit=5000", "offset=-1", "serach=dmz"):
            refusal = await client.get(f"/api/zones?{question}")
            assert refusal.status == 400 and question.split("=")[0] in (await refusal.json())["error"]


async def test_a_taken_port_is_explained():
    async with dashboard() as (client, _):
        with pytest.raises(UserError, match=r"is taken.*--port"):
            async with dashboard(port=client._base_url.port):
                pass
