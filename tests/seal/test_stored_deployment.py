"""`stored/` holds what a deployment had in Kafka at each format version. Every later release must open it."""

import gzip
from pathlib import Path

import msgspec

from stream_app.engine import Engine, make_forecaster
from stream_app.seal.bookmark import Bookmark
from stream_app.seal.shard import Shard
from stream_app.settings import Settings

SETTINGS = Settings()


class Stored(msgspec.Struct):
    """One zone had 5 events in each of 40 windows. It was saved after 30; the totals topic has them all."""

    bookmark: str
    rows: dict[bytes, bytes]
    totals: list[bytes]


def test_a_version_1_deployment_carries_on_where_it_was_saved():
    packed = gzip.decompress(Path(__file__).with_name("stored").joinpath("version-1.msgpack.gz").read_bytes())
    stored = msgspec.msgpack.decode(packed, type=Stored)
    engine = Engine(SETTINGS, make_forecaster(SETTINGS))
    shard = Shard(0, 1, SETTINGS, engine, stored.rows)

    unread = list(enumerate(stored.totals))[shard.position :]
    records = [record for message in unread for step in shard.apply(*message, 2e9) for record in step]

    assert Bookmark.from_text(stored.bookmark).offset == 205
    assert [(record.events, record.model.warming_up) for record in records] == [(5, False)] * 10
    assert records[0].id == "default/2026-01-01T02:30:00Z"
    assert len(engine.describe("default")["values"]) == 40
