import pytest
from aiokafka.errors import CorruptRecordException
from aiokafka.record.default_records import DefaultRecordBatch, DefaultRecordBatchBuilder

from stream_app.worker import batches


def batch(base_offset, stamps_ms_by_delta, damage=False):
    builder = DefaultRecordBatchBuilder(2, 0, 0, -1, -1, -1, 2**20)
    for delta, stamp_ms in stamps_ms_by_delta.items():
        builder.append(delta, stamp_ms, None, b"at %d" % (base_offset + delta), [])
    raw = base_offset.to_bytes(8) + bytes(builder.build()[8:])
    raw = raw.replace(b"at ", b"AT ") if damage else raw
    return batches.Batch(DefaultRecordBatch(raw), memoryview(raw))


def test_slices_keep_offsets_and_times_across_gaps_and_start_where_asked(monkeypatch):
    monkeypatch.setattr(batches, "SLICE_RECORDS", 4)
    fetched = [batch(0, {0: 1000, 1: 1000, 2: 1000}), batch(5, {0: 2000, 3: 9000}), batch(9, {0: 9000})]
    found = [
        (records.values, records.offsets.tolist(), records.stamps.tolist(), following)
        for records, following in batches.slices(fetched, start=1, end=11)
    ]
    assert found == [
        ([b"at 1", b"at 2", b"at 5", b"at 8"], [1, 2, 5, 8], [1, 1, 2, 9], 9),
        ([b"at 9"], [9], [9], 11),
    ]


def test_a_damaged_batch_is_never_read():
    with pytest.raises(CorruptRecordException):
        list(batches.slices([batch(0, {0: 1000}, damage=True)], start=0, end=1))
