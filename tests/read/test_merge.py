from io import BytesIO

from hypothesis import given
from hypothesis import strategies as st

from stream_app.read.merge import Merge

RECORDS = st.tuples(st.integers(0, 9).map(float), st.just("ids"), st.binary(max_size=3))


@given(st.lists(st.lists(RECORDS, max_size=8), max_size=8))
def test_records_come_back_by_time_and_else_in_their_order(chunks):
    merge = Merge(BytesIO(), run_bytes=600)
    for chunk in chunks:
        merge.add(chunk)
    assert list(merge.in_order()) == sorted(
        (r for chunk in chunks for r in chunk), key=lambda record: record[0]
    )


def test_what_exceeds_a_run_goes_to_the_file():
    spill = BytesIO()
    merge = Merge(spill, run_bytes=1000)
    merge.add([(float(-i), "ids", b"x" * 100) for i in range(300)])
    assert len(spill.getvalue()) > 30_000
    assert [time for time, _, _ in merge.in_order()] == list(range(-299, 1))
