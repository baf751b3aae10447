import pytest

from stream_app.errors import UserError
from stream_app.fold.totals import TierTotals, WindowTotals, ZoneTotals
from stream_app.seal.reports import Claim, Progress, Report, Source, encode_report
from stream_app.seal.rows import read_row, shard_key
from stream_app.seal.shard import Shard
from stream_app.settings import Settings
from stream_app.stored import pack
from tests.seal.simulation import HashingEngine

NOW = 1_800_000_000
WINDOW = NOW // 300


def message(offset, mark, zones=(), window=WINDOW):
    totals = {name: ZoneTotals({48: TierTotals(1)}, {"ids": 1}) for name in zones}
    report = Report(0, Claim(mark, mark), {"ids": 1}, {window: WindowTotals(totals)}, WindowTotals())
    (chunk,) = encode_report(Source("ids", 0), Progress(1, offset), report)
    return chunk


def new_shard(rows=(), number=0, **settings):
    return Shard(number, 1, Settings(**settings), HashingEngine(), dict(rows))


def apply(shard, value, appended_at=NOW + 86400):
    return [record for records in shard.apply(shard.position, value, appended_at) for record in records]


def test_a_fast_worker_cannot_close_windows_ahead_of_the_brokers_clock():
    shard = new_shard()
    assert apply(shard, message(1, NOW + 3600, "a"), appended_at=NOW + 10) == []
    assert len(apply(shard, message(1, NOW + 3600), appended_at=NOW + 330)) == 1


def test_zones_beyond_the_limit_are_rejected_but_configured_ones_take_no_room():
    shard = new_shard(max_zones=2, zones={"c": {}})
    (refused,) = apply(shard, message(1, NOW, "cxyz"))
    assert (refused.cause, refused.zone, refused.count) == ("zones", "z", 1)
    assert sorted(record.zone for record in apply(shard, message(1, NOW + 330))) == ["c", "x", "y"]


def test_a_shard_without_zones_still_moves_its_checkpoint_on():
    shard, rows = new_shard(number=1), {}
    for step in range(3):
        apply(shard, message(step, NOW + 330 + 300 * step, window=WINDOW + step))
        rows |= dict(shard.checkpoint(NOW + 300 * step, limit=5, min_age_s=10))
    assert read_row(rows[shard_key(1)]).resume.position == 3


def test_a_foreign_record_is_rejected_and_a_newer_one_stops_the_worker():
    shard = new_shard()
    assert [record.id for record in apply(shard, b"hello")] == ["sitcast.totals/0/0"]
    with pytest.raises(UserError, match=r"sitcast.totals/0/1: it has format version 2"):
        apply(shard, b"\x02" + pack([])[1:])


def test_a_corrupt_checkpoint_is_named():
    shard = new_shard()
    apply(shard, message(1, NOW + 330, "a"))
    rows = dict(shard.checkpoint(NOW, limit=5))
    rows[b"zone/a"] = rows[b"zone/a"][:-1] + b"?"
    with pytest.raises(UserError, match="'zone/a': it is corrupt"):
        new_shard(rows)
