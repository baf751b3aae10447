import json
import time
from datetime import datetime
from zoneinfo import ZoneInfo

from stream_app.check import check
from stream_app.kafka.client import admin
from stream_app.local.process import free_port


def native(sensor, delays_s):
    return [{"time": time.time() - delay_s, "sensor": sensor} for delay_s in delays_s]


def ufw(sensor, timezone):
    stamp = datetime.now(ZoneInfo(timezone)).strftime("%b %e %X")
    return f"{stamp} {sensor} kernel: [UFW BLOCK] IN=eth0 OUT= SRC=192.0.2.1 DST=10.0.1.5 LEN=40 PROTO=TCP SPT=9 DPT=22"


async def findings(deployment):
    """The last finding on each subject, as `status: message`."""
    return {
        subject: f"{status}: {message}" async for status, subject, message in check(deployment.settings, 500)
    }


async def test_each_sensor_gets_its_format_its_delay_and_the_cure(deployment):
    deployment.configure(grace="2m")
    deployment.produce(
        deployment.firewall,
        [ufw("prompt", "UTC"), ufw("east", "Asia/Kolkata"), ufw("west", "Pacific/Honolulu")] * 5,
    )
    deployment.produce(
        deployment.ids,
        native("cloud", range(200, 640, 20)) + native("fast", [-1800] * 5) + native("slow", [7200] * 5),
    )
    found = await findings(deployment)
    assert found["sensor prompt"].startswith(f"ok: iptables in {deployment.firewall}, delay ")
    assert found["sensor east"].startswith("FAILED")
    assert '[sensors."east"] to its zone, such as "Asia/Kolkata"' in found["sensor east"]
    assert "Pacific/Honolulu" in found["sensor west"]
    assert "Set grace = " in found["sensor cloud"]
    assert "ahead. Correct the sensor's clock" in found["sensor fast"]
    assert "clock must be slow" in found["sensor slow"]

    grace = found["sensor cloud"].split('"')[1]
    deployment.configure('[sensors."east"]\ntimezone = "Asia/Kolkata"', grace=grace)
    found = await findings(deployment)
    assert found["sensor east"].startswith("ok")
    assert found["sensor cloud"].startswith("ok")


async def test_a_replay_is_not_taken_for_a_fault(deployment):
    deployment.produce(
        deployment.ids, native("sparse", range(86_400, 0, -600)) + native("busy", range(900, 300, -5))
    )
    found = await findings(deployment)
    assert "fine for a replay" in found["sensor sparse"]
    assert "fine for a replay" in found["sensor busy"]


async def test_a_replay_is_recognised_when_the_sample_holds_only_its_last_minutes(deployment):
    deployment.produce(deployment.ids, native("busy", [*range(86_400, 900, -600), *range(900, 300, -1)]))
    assert "fine for a replay" in (await findings(deployment))["sensor busy"]


async def test_a_clock_that_is_a_year_behind_is_not_taken_for_a_replay(deployment):
    deployment.create_topic(deployment.ids)
    for age_s in (600, 300, 0):
        sent_ms = int(time.time() - age_s) * 1000
        deployment.produce(deployment.ids, native("reset", [age_s + 365 * 86_400]), timestamp_ms=sent_ms)
    assert "clock must be slow" in (await findings(deployment))["sensor reset"]


async def test_records_stamped_with_the_events_time_are_pointed_out(deployment):
    deployment.create_topic(deployment.ids)
    moment = int(time.time()) - 600
    deployment.produce(deployment.ids, [{"time": moment}] * 10, timestamp_ms=moment * 1000)
    assert "LogAppendTime" in (await findings(deployment))[f"topic {deployment.ids}"]


async def test_a_mistyped_source_is_matched_and_nothing_is_created(deployment):
    deployment.create_topic(f"{deployment.firewall}s")
    assert (
        f'Did you mean "{deployment.firewall}s"?'
        in (await findings(deployment))[f"topic {deployment.firewall}"]
    )
    async with admin(deployment.settings) as client:
        assert [name for name in await client.list_topics() if deployment.name in name] == [
            f"{deployment.firewall}s"
        ]


async def test_what_would_stop_a_worker_fails(deployment):
    deployment.create_topics()
    deployment.configure(topics__partitions=2)
    assert (await findings(deployment))["topics"].startswith(
        f"FAILED: {deployment.name}.totals has 4 partitions"
    )


async def test_weights_that_a_worker_could_not_load_fail(deployment):
    deployment.configure(model__weights=deployment.config)
    assert (await findings(deployment))["model"].startswith(
        f"FAILED: {deployment.config} is not a weights file"
    )


def test_warnings_alone_leave_the_exit_status_at_zero(deployment):
    deployment.create_topics()
    result = deployment.run("check", "--json")
    assert result.returncode == 0
    assert {json.loads(line)["status"] for line in result.stdout.splitlines()} == {"ok", "warning"}


def test_unreadable_records_fail_with_a_harmless_example(deployment):
    deployment.produce(deployment.ids, ["\x1b[2J not a log line"])
    result = deployment.run("check")
    assert result.returncode == 2
    assert "\\x1b[2J not a log line" in result.stdout


def test_sinks_are_checked_even_when_kafka_is_down(deployment):
    sink = f'[sinks.siem]\ntype = "syslog"\nhost = "127.0.0.1"\nport = {free_port()}'
    deployment.configure(sink, kafka__brokers=f"127.0.0.1:{free_port()}")
    result = deployment.run("check")
    assert result.returncode == 2
    assert "FAILED   kafka: Cannot reach Kafka" in result.stdout
    assert "FAILED   sink siem" in result.stdout
