import json
import time

from stream_app.forward.probe import probe_sinks
from stream_app.forward.sinks.base import Change
from stream_app.times import iso
from tests.forward.alerts import HOSTILE, alert, send, settings_with


async def test_an_incident_is_one_firing_alert_until_it_resolves(alertmanager):
    options = {"type": "alertmanager", "url": alertmanager.url, "labels": {"team": "blue"}}
    opened = alert(severity="medium", signature=HOSTILE)
    worse = alert(step=1, severity="critical", kind="threshold")

    await send([opened], **options)
    [firing] = alertmanager.firing()
    assert (firing["labels"]["severity"], firing["labels"]["team"]) == ("medium", "blue")
    assert firing["annotations"]["new_signatures"] == HOSTILE

    await send([Change(worse, opened)], **options)
    assert [firing["labels"]["severity"] for firing in alertmanager.firing()] == ["critical"]

    await send([Change(alert(step=2, state="resolved", severity="low"), worse)], **options)
    assert alertmanager.firing() == []


async def test_a_whole_incident_in_one_batch_ends_resolved(alertmanager):
    changes = [Change(alert()), Change(alert(step=1, state="resolved"), alert()), Change(alert("other"))]
    await send(changes, type="alertmanager", url=alertmanager.url)
    assert [firing["labels"]["incident"] for firing in alertmanager.firing()] == ["other"]


async def test_a_window_that_ends_in_the_future_fires_and_resolves_now(alertmanager):
    later = iso(int(time.time()) + 86400)
    opened = alert(time=later, opened=later)
    assert await send([opened], type="alertmanager", url=alertmanager.url) == [None]
    assert len(alertmanager.firing()) == 1
    await send(
        [Change(alert(step=1, state="resolved", time=later, opened=later), opened)],
        type="alertmanager",
        url=alertmanager.url,
    )
    assert alertmanager.firing() == []


async def test_the_probe_knows_alertmanager(alertmanager, stand_in):
    for url, ok in [(alertmanager.url, True), (stand_in().url, False)]:
        [finding] = await probe_sinks(settings_with(type="alertmanager", url=url))
        assert finding.ok == ok
    assert alertmanager.firing() == []


async def test_an_incident_that_is_over_within_a_batch_never_fires(stand_in):
    receiver = stand_in()
    opened, worse = alert(), alert(step=1, kind="threshold", severity="critical")
    over = alert(step=2, kind="threshold", severity="critical", state="resolved")
    await send(
        [Change(opened), Change(worse, opened), Change(over, worse)], type="alertmanager", url=receiver.url
    )
    sent = json.loads(receiver.requests[0].body)
    assert [(one["labels"]["kind"], one["endsAt"]) for one in sent] == [
        ("forecast", worse.time),
        ("threshold", over.time),
    ]
