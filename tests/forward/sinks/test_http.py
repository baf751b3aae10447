import json
import time
from base64 import b64encode
from email.utils import formatdate

import pytest

from stream_app.errors import UserError
from stream_app.forward.sinks import make_sink
from stream_app.forward.sinks.base import Change, Unavailable
from tests.forward.alerts import HOSTILE, alert, send, settings_with

every_type = pytest.mark.parametrize("kind", ["webhook", "splunk", "opensearch", "alertmanager"])


async def test_a_webhook_gets_each_alert_with_its_id_and_credentials(stand_in):
    hook = stand_in()
    options = {"url": f"{hook.url}/in?key=1", "token": "t0ken", "headers": {"X-Team": "blue"}}
    assert await send([alert("a\r\nb", signature=HOSTILE), alert()], type="webhook", **options) == [
        None,
        None,
    ]
    request = hook.requests[0]
    assert (request.path, json.loads(request.body)["new_signatures"]) == ("/in?key=1", [HOSTILE])
    headers = [request.headers[name] for name in ("Authorization", "X-Team", "Idempotency-Key")]
    assert headers == ["Bearer t0ken", "blue", "a%0D%0Ab/0"]


async def test_a_password_can_be_a_setting_or_part_of_the_url(stand_in):
    hook = stand_in()
    await send([alert()], type="webhook", url=hook.url, username="me", password="pä@ss")
    await send([alert()], type="webhook", url=hook.url.replace("//", "//me:p%C3%A4%40ss@"))
    expected = "Basic " + b64encode("me:pä@ss".encode()).decode()
    assert [request.headers["Authorization"] for request in hook.requests] == [expected] * 2


@pytest.mark.parametrize("status", [400, 413, 422])
async def test_a_fault_in_the_alert_is_final(stand_in, status):
    [verdict] = await send([alert()], type="webhook", url=stand_in(lambda _: (status, {})).url)
    assert verdict.startswith(f"HTTP {status}")


@every_type
@pytest.mark.parametrize("status", [401, 403, 404, 429, 503])
async def test_an_outage_or_a_wrong_set_up_is_not_final_and_echoes_no_secret(stand_in, kind, status):
    def echo(request):
        return status, dict.fromkeys(["text", "error"], request.headers["Authorization"])

    with pytest.raises(Unavailable, match=f"HTTP {status}") as raised:
        await send([alert()], type=kind, url=f"{stand_in(echo).url}/s3cret", token="s3cret")
    assert "s3cret" not in str(raised.value)


@every_type
async def test_a_redirect_is_not_followed(stand_in, kind):
    elsewhere = stand_in()
    with pytest.raises(Unavailable, match="redirects are not followed"):
        url = stand_in(lambda _: (307, {}, {"Location": elsewhere.url})).url
        await send([alert()], type=kind, url=url, token="s3cret")
    assert not elsewhere.requests


@pytest.mark.parametrize(
    ("header", "wait_s"),
    [(lambda: "120", 120), (lambda: formatdate(time.time() + 600, usegmt=True), 600), (lambda: "soon", 0)],
)
async def test_retry_after_is_seconds_or_a_date(stand_in, header, wait_s):
    with pytest.raises(Unavailable) as raised:
        await send(
            [alert()], type="webhook", url=stand_in(lambda _: (429, {}, {"Retry-After": header()})).url
        )
    assert raised.value.retry_after_s == pytest.approx(wait_s, rel=0.1)


async def test_the_certificate_and_its_host_name_are_verified(stand_in, certificates):
    hook = stand_in(tls=certificates.server)
    with pytest.raises(Unavailable, match="not trusted"):
        await send([alert()], type="webhook", url=hook.url)
    with pytest.raises(Unavailable, match="Hostname mismatch"):
        await send(
            [alert()], type="webhook", url=hook.url.replace("127.0.0.1", "localhost"), ca_file=certificates.ca
        )
    assert not hook.requests
    assert await send([alert()], type="webhook", url=hook.url, ca_file=certificates.ca) == [None]


async def test_a_rotated_token_is_used_at_once(stand_in, tmp_path):
    hook, path = stand_in(), tmp_path / "token"
    path.write_text("old\n")
    sink = make_sink("siem", settings_with(type="webhook", url=hook.url, token={"file": str(path)}))
    path.write_text("new\n")
    await sink.send([Change(alert())])
    await sink.close()
    assert hook.requests[0].headers["Authorization"] == "Bearer new"


@pytest.mark.parametrize(
    "options",
    [
        {"url": "example.com/s3cret"},
        {"url": "https://[s3cret"},
        {"url": "https://s3cret..example"},
        {"url": "https://example.com", "token": "s3cret\nmore"},
        {"url": "http://example.com/s3cret", "ca_file": "ca.pem"},
        {"url": "https://example.com/s3cret", "ca_file": "missing.pem"},
    ],
)
def test_unusable_settings_are_refused_without_quoting_them(options):
    with pytest.raises(UserError) as raised:
        make_sink("siem", settings_with(type="webhook", **options))
    assert "s3cret" not in str(raised.value)
