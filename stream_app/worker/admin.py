"""What an operator can do with the stored state, while workers run or not."""

from typing import Any

from stream_app.engine import Engine, make_forecaster
from stream_app.errors import UserError
from stream_app.kafka.client import producer
from stream_app.kafka.scan import read_range
from stream_app.seal.reports import ResetModel
from stream_app.seal.rows import read_row, row_key, unreadable
from stream_app.settings import Settings
from stream_app.stored import pack
from stream_app.times import iso


async def stored_rows(settings: Settings, keep: bytes | None = None) -> dict[bytes, tuple[int, int, bytes]]:
    """Each row's partition and size, with the value of the row `keep` alone."""
    rows = {}
    async for records in read_range(settings, [settings.state_topic]):
        for record in records:
            rows[record.key] = (
                record.partition,
                len(record.value or b""),
                record.value if record.key == keep else b"",
            )
    return {key: row for key, row in sorted(rows.items()) if row[1]}


async def describe_zone(settings: Settings, zone: str) -> dict[str, Any]:
    key = row_key(zone)
    shard, size, value = await _find(settings, key)
    engine = Engine(settings, make_forecaster(settings))
    try:
        engine.restore(zone, read_row(value).state)
    except UserError as error:
        raise unreadable(key, error) from None
    last_window = iso(engine.last_window(zone) * settings.window_s)
    return {
        "zone": zone,
        "shard": shard,
        "bytes": size,
        "last_window_start": last_window,
        **engine.describe(zone),
    }


async def reset_model(settings: Settings, zone: str) -> None:
    shard, _, _ = await _find(settings, row_key(zone))
    async with producer(settings) as client:
        await client.send_and_wait(settings.totals_topic, pack(ResetModel(zone)), partition=shard)


async def discard_row(settings: Settings, key: bytes) -> None:
    shard, _, _ = await _find(settings, key)
    async with producer(settings) as client:
        await client.send_and_wait(settings.state_topic, None, key, partition=shard)


async def _find(settings: Settings, key: bytes) -> tuple[int, int, bytes]:
    rows = await stored_rows(settings, keep=key)
    if key not in rows:
        raise UserError(
            f"There is no checkpoint {key.decode()!r}. `sitcast state list` shows those that exist."
        )
    return rows[key]
