"""Explains what is wrong with a set-up. It creates no topic, joins no group and sends no alert."""

from collections.abc import AsyncIterator
from pathlib import Path

from stream_app.check.cluster import check_cluster
from stream_app.check.finding import Finding
from stream_app.errors import UserError
from stream_app.kafka.client import admin
from stream_app.kafka.topics import partition_counts
from stream_app.settings import Settings
from stream_app.times import duration_text


async def check(settings: Settings, sample_size: int) -> AsyncIterator[Finding]:
    """Yield findings as they are made; `sample_size` is in records of each source partition."""
    yield _describe(settings)
    if settings.model.weights:
        yield _check_weights(settings.model.weights)
    try:
        async with admin(settings) as client:
            counts = await partition_counts(client)
            async for finding in check_cluster(settings, client, counts):
                yield finding
        if sources := [topic for topic in settings.topics.sources if topic in counts]:
            from stream_app.check.sensors import check_sensors  # slow to import

            for finding in await check_sensors(settings, sources, sample_size):
                yield finding
    except UserError as error:
        yield Finding("FAILED", "kafka", str(error))
    if settings.sinks:
        from stream_app.forward.probe import probe_sinks  # slow to import

        for sink, ok, message in await probe_sinks(settings):
            yield Finding("ok" if ok else "FAILED", f"sink {sink}", message)


def _describe(settings: Settings) -> Finding:
    return Finding(
        "ok",
        "settings",
        f'name "{settings.name}", window {duration_text(settings.window_s)}, '
        f"grace {duration_text(settings.grace_s)}, zones: {len(settings.zones)}, sinks: {len(settings.sinks)}",
    )


def _check_weights(path: Path) -> Finding:
    from stream_app.forecast.weights import read_weights  # slow to import

    try:
        read_weights(path)
    except UserError as error:
        return Finding("FAILED", "model", str(error))
    return Finding("ok", "model", f"starts from {path}")
