import json

import pytest

from stream_app.forward.probe import probe_sinks
from stream_app.forward.sinks.base import Unavailable
from tests.forward.alerts import HOSTILE, START_S, alert, send, settings_with


@pytest.fixture
def splunk(stand_in):
    """Follows the collector's documented codes. It takes events up to the first bad one."""

    def answer(request):
        if request.path != "/services/collector/event":
            return 404, {"text": "The requested URL was not found on this server.", "code": 404}
        if request.headers["Authorization"] != "Splunk right":
            return 403, {"text": "Invalid token", "code": 4}
        if not request.body:
            return 400, {"text": "No data", "code": 5}
        for number, event in enumerate(map(json.loads, request.body.split(b"\n"))):
            if event.get("index", "main") != "main":
                return 400, {"text": "Incorrect index", "code": 7, "invalid-event-number": number}
            if "bad/0" in str(event):
                return 400, {"text": "Invalid data format", "code": 6, "invalid-event-number": number}
            server.events.append(event)
        return 200, {"text": "Success", "code": 0}

    server = stand_in(answer)
    server.events = []
    server.options = {"type": "splunk", "url": server.url, "token": "right"}
    return server


@pytest.mark.parametrize("path", ["", "/", "/services/collector/event"])
async def test_events_go_in_one_batch_with_their_time_in_seconds(splunk, path):
    assert (
        await send([alert(1, signature=HOSTILE), alert(2)], **splunk.options | {"url": splunk.url + path})
        == [None] * 2
    )
    event = splunk.events[0]
    assert (len(splunk.requests), event["time"], event["sourcetype"]) == (1, START_S, "sitcast:json")
    assert event["event"]["new_signatures"] == [HOSTILE]


async def test_only_the_bad_event_is_refused_and_none_is_repeated(splunk):
    verdicts = await send([alert(1), alert("bad"), alert(3)], **splunk.options)
    assert verdicts == [None, "HTTP 400 Bad Request (Invalid data format)", None]
    assert [event["event"]["id"] for event in splunk.events] == ["1/0", "3/0"]


async def test_a_wrong_index_is_not_the_alerts_fault(splunk):
    with pytest.raises(Unavailable, match="Incorrect index"):
        await send([alert()], **splunk.options, index="typo")


async def test_another_servers_200_is_no_delivery(stand_in):
    with pytest.raises(Unavailable, match="not an answer from Splunk"):
        await send([alert()], type="splunk", url=stand_in().url, token="right")


@pytest.mark.parametrize("token", ["right", "wrong"])
async def test_the_probe_tries_the_token_and_sends_no_event(splunk, token):
    [finding] = await probe_sinks(settings_with(**splunk.options | {"token": token}))
    assert (finding.ok, splunk.events) == (token == "right", [])
