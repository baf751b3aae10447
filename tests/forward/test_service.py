"""`sitcast forward` as a process, on real Kafka."""

import json
import os
import signal

from aiokafka import TopicPartition
from aiokafka.errors import KafkaError

from stream_app.forward.courier import backoff_s
from stream_app.forward.topics import group_of, parked_topic
from stream_app.kafka.client import admin
from stream_app.local.process import LOOPBACK, free_port
from tests.forward.alerts import HOSTILE, alert, publish
from tests.support import wait_until
from tests.support.deployment import finish


def configure(deployment, **sinks):
    tables = (
        "\n".join([f"[sinks.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in options.items())])
        for name, options in sinks.items()
    )
    deployment.configure("\n".join(tables))


def committed(deployment, sink):
    async def offsets():
        async with admin(deployment.settings) as client:
            return await client.list_consumer_group_offsets(group_of(sink, deployment.settings))

    try:
        found = finish(offsets()).get(TopicPartition(deployment.settings.alerts_topic, 0))
    except KafkaError:  # A new broker has no coordinator yet.
        return None
    return found.offset if found else 0


def test_nothing_is_lost_when_rsyslog_freezes_and_dies_mid_stream(deployment, rsyslog):
    configure(
        deployment,
        siem={"type": "syslog", "host": LOOPBACK, "port": rsyslog.port, "format": "json", "timeout": "2s"},
    )
    forwarder = deployment.start("forward")
    publish(deployment, map(alert, range(50)))
    wait_until(lambda: committed(deployment, "siem") == 50)

    # The kernel still takes every byte for the frozen process, so only the missing close shows the loss.
    os.kill(rsyslog.process.pid, signal.SIGSTOP)
    publish(deployment, map(alert, range(50, 100)))
    wait_until(lambda: "did not answer in time" in forwarder.output())
    rsyslog.stop()
    assert committed(deployment, "siem") == 50

    publish(deployment, map(alert, range(100, 700)), partition=1)
    rsyslog.start().received(at_least=100)
    rsyslog.stop(patience_s=30)
    rsyslog.start()
    wait_until(lambda: len({json.loads(message["msg"])["id"] for message in rsyslog.received()}) == 700)
    assert forwarder.stop() == 0


def test_a_sink_with_wrong_credentials_holds_its_alerts_and_no_other_sink(deployment, stand_in):
    locked = stand_in(lambda _: (401, {}, {"Retry-After": "2"}))
    copies = f"{deployment.name}.copies"
    configure(
        deployment,
        locked={"type": "webhook", "url": f"{locked.url}/s3cret", "token": "s3cret"},
        copy={"type": "kafka", "topic": copies, "format": "ecs"},
    )
    deployment.configure(log_level="debug")
    publish(deployment, [alert(1, signature=HOSTILE), alert("old", historic=True), alert(2), alert(2)])
    forwarder = deployment.start("forward")
    wait_until(lambda: committed(deployment, "copy") == 4 and len(locked.requests) >= 2)
    assert [document["event"]["id"] for document in deployment.read(copies)] == ["1/0", "2/0"]
    assert locked.requests[1].time_s - locked.requests[0].time_s >= 2
    assert committed(deployment, "locked") == 0

    locked.answer = lambda _: (200, {})
    wait_until(lambda: committed(deployment, "locked") == 4)
    assert locked.ids() == ["1/0", "2/0"]
    assert deployment.read(parked_topic(deployment.settings)) == []
    assert "HTTP 401" in forwarder.output() and "s3cret" not in forwarder.output()


def test_refusals_and_junk_are_parked_and_can_be_sent_again(deployment, stand_in):
    hook = stand_in(lambda request: (400 if b"bad/0" in request.body else 200, {}))
    configure(deployment, siem={"type": "webhook", "url": hook.url})
    junk = [b"\xff{", None, b"[" * 9999, alert("when", time="yesterday")]
    publish(deployment, [alert(1), alert("bad"), *junk, alert(2)])
    deployment.start("forward")
    wait_until(lambda: hook.ids() == ["1/0", "2/0"])
    parked = {entry["offset"]: entry for entry in deployment.read(parked_topic(deployment.settings))}
    assert sorted(parked) == [1, 2, 3, 4, 5]
    assert (parked[1]["alert"]["id"], parked[1]["reason"], parked[2]["raw"]) == (
        "bad/0",
        "HTTP 400 Bad Request",
        "\\xff{",
    )

    hook.answer = lambda _: (200, {})
    assert "sent 1 of 1" in deployment.run("forward", "--resend-parked").stdout
    assert "sent 0 of 0" in deployment.run("forward", "--resend-parked").stdout
    assert hook.ids() == ["1/0", "2/0", "bad/0"]


def test_a_parked_alert_does_not_fire_once_its_incident_is_over(deployment, stand_in):
    pager = stand_in(lambda request: (400, {"message": "no"}) if b"i/0" in request.body else (200, {}))
    configure(deployment, pager={"type": "alertmanager", "url": pager.url, "resend_every": "1h"})
    publish(deployment, [alert()])
    deployment.start("forward")
    wait_until(lambda: committed(deployment, "pager") == 1)
    publish(deployment, [alert(step=1, state="resolved")])
    wait_until(lambda: committed(deployment, "pager") == 2)

    pager.answer, before = lambda _: (200, {}), len(pager.requests)
    assert "1 of 1" in deployment.run("forward", "--resend-parked").stdout
    assert not any(b"i/0" in request.body for request in pager.requests[before:])


def test_a_second_forwarder_takes_over_without_repeats(deployment, stand_in):
    hook = stand_in()
    configure(deployment, siem={"type": "webhook", "url": hook.url, "min_severity": "high"})
    ongoing = [alert(number) for number in range(150)]
    first = deployment.start("forward")
    publish(deployment, ongoing[:75])
    wait_until(hook.ids)
    deployment.start("forward")
    publish(deployment, ongoing[75:], partition=1)
    assert first.stop() == 0

    publish(deployment, [*ongoing[:75], alert(0, 1, state="resolved", severity="low")])
    wait_until(lambda: len(hook.ids()) >= 151 and "0/1" in hook.ids())
    assert sorted(hook.ids()) == sorted([*(one.id for one in ongoing), "0/1"])


def test_alertmanager_is_reminded_after_it_or_the_forwarder_restarts(deployment, alertmanager):
    def incidents():
        return [firing["labels"]["incident"] for firing in alertmanager.firing()]

    configure(deployment, pager={"type": "alertmanager", "url": alertmanager.url, "resend_every": "1s"})
    publish(deployment, [alert("on"), alert("over"), alert("over", 1, state="resolved")])
    forwarder = deployment.start("forward")
    wait_until(lambda: committed(deployment, "pager") == 3)
    alertmanager.stop()
    alertmanager.start()
    assert wait_until(incidents) == ["on"]

    assert forwarder.stop() == 0
    alertmanager.stop()
    alertmanager.start()
    deployment.start("forward")
    assert wait_until(incidents) == ["on"]
    publish(deployment, [alert("on", 1, state="resolved", severity="low")])
    wait_until(lambda: not incidents())


def test_a_test_alert_reports_on_each_sink(deployment, rsyslog):
    configure(
        deployment,
        up={"type": "syslog", "host": LOOPBACK, "port": rsyslog.port, "zones": ["dmz"]},
        down={"type": "webhook", "url": f"http://{LOOPBACK}:{free_port()}/s3cret"},
    )
    result = deployment.run("forward", "--test")
    up, down = result.stdout.splitlines()
    assert result.returncode == 2
    assert "up: sent the test alert" in up and "down: connection refused" in down
    assert "s3cret" not in result.stdout + result.stderr
    assert rsyslog.received(at_least=1)[0]["msg"].startswith("CEF:0|Sitcast|")


def test_mistakes_are_explained(deployment):
    def complaint(*arguments):
        result = deployment.run("forward", *arguments)
        assert result.returncode == 2 and "Traceback" not in result.stderr
        return result.stderr

    assert "No sink is configured" in complaint()
    configure(deployment, loop={"type": "kafka", "topic": deployment.settings.alerts_topic})
    assert "sinks.loop: Sitcast itself uses the topic" in complaint()
    assert "the settings have loop" in complaint("--sink", "typo")


def test_backoff_doubles_up_to_a_limit_and_yields_to_retry_after():
    assert backoff_s(1) <= 0.5 < 2 <= backoff_s(4) <= 4
    assert 15 <= backoff_s(10**6) <= 30
    assert backoff_s(1, retry_after_s=90) == 90
