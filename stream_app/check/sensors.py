"""Checks what the sensors send: whether it can be read, and whether it comes in time."""

import time
from collections import Counter
from collections.abc import Iterator

import numpy as np

from stream_app.check.finding import Finding
from stream_app.check.sample import SensorSample, TopicSample, take_samples
from stream_app.check.timing import HOUR_S, is_replay, judge_timing
from stream_app.read.event import Rejection
from stream_app.read.reader import Reader
from stream_app.settings import Settings
from stream_app.times import duration_text

SENSORS_SHOWN = 100
EXAMPLE_BYTES = 120
TOLERATED_SHARE = 0.05


async def check_sensors(settings: Settings, topics: list[str], sample_size: int) -> list[Finding]:
    reader, sensors = Reader(settings), []
    findings: list[Finding] = []
    latest, earlier = await take_samples(settings, topics, sample_size)
    for sample in latest:
        own, rejected = sample.read(reader)
        findings += _judge_topic(sample, own, rejected)
        sensors += own
    during_replay = is_replay(sensors, [sensor for sample in earlier for sensor in sample.read(reader)[0]])
    judged = [_judge_sensor(sensor, reader, settings, during_replay) for sensor in sensors]
    if len(judged) > SENSORS_SHOWN:
        fine = sum(finding.status == "ok" for finding in judged)
        judged = [finding for finding in judged if finding.status != "ok"]
        judged += [Finding("ok", "sensors", f"{fine} are on time")] if fine else []
    return findings + judged


def _judge_topic(
    sample: TopicSample, sensors: list[SensorSample], rejected: list[Rejection]
) -> Iterator[Finding]:
    subject, size = f"topic {sample.topic}", len(sample.lines)
    if not size:
        yield Finding("warning", subject, "is empty. Point a shipper at it, or try `sitcast send FILE`.")
        return
    events, quiet_s = sum(len(sensor.lines) for sensor in sensors), time.time() - max(sample.arrivals)
    counts = (
        f"of the last {size} records, {events} are events and {size - events - len(rejected)} are ignored"
    )
    if rejected:
        [(cause, _)] = Counter(rejection.cause for rejection in rejected).most_common(1)
        example = next(rejection for rejection in rejected if rejection.cause == cause)
        line = (sample.lines[example.line] or b"")[:EXAMPLE_BYTES].decode(errors="backslashreplace")
        yield Finding(
            "FAILED" if len(rejected) > TOLERATED_SHARE * size else "warning",
            subject,
            f"{counts}; {len(rejected)} cannot be read. For example ({example.reason.rstrip('.')}): {line}",
        )
    elif not events:
        yield Finding("warning", subject, f"{counts}, being neither traffic decisions nor detections.")
    else:
        yield Finding("ok", subject, counts)
    if quiet_s > HOUR_S:
        yield Finding(
            "warning", subject, f"its newest record is {duration_text(quiet_s)} old. Check the shippers."
        )
    copied = any(len(sensor.lines) > 4 and np.abs(sensor.delays).max() < 0.002 for sensor in sensors)
    if copied and not sample.stamped_by_broker:
        yield Finding(
            "warning",
            subject,
            "a shipper stamps records with the event's time, which hides delays and wrong clocks. "
            "Set message.timestamp.type=LogAppendTime on the topic.",
        )


def _judge_sensor(sensor: SensorSample, reader: Reader, settings: Settings, during_replay: bool) -> Finding:
    status, timing = judge_timing(sensor, settings, during_replay)
    formats = _formats(sensor, reader)
    return Finding(status, f"sensor {sensor.name or '(unnamed)'}", f"{formats} in {sensor.topic}, {timing}")


def _formats(sensor: SensorSample, reader: Reader) -> str:
    formats = reader.read(sensor.lines, sensor.arrivals).formats
    return " and ".join(sorted({name for name, lines in formats if len(lines)}))
