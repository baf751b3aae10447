from hypothesis import given
from hypothesis import strategies as st

from stream_app.fold.totals import WindowTotals, ZoneTotals
from stream_app.fold.windows import EMPTY_RUN_LIMIT, OpenWindows


@given(st.sets(st.integers(0, 6000), min_size=1, max_size=5), st.lists(st.integers(-10, 8000), max_size=5))
def test_windows_close_once_in_order_and_long_silences_are_skipped(busy, stops):
    windows = OpenWindows()
    for window in busy:
        windows.add(window, WindowTotals({"a": ZoneTotals()}))
    closed = [
        (window, bool(totals.zones))
        for stop in [*stops, 8000]
        for window, totals in windows.close_through(stop)
    ]
    expected = sorted({window + empty for window in busy for empty in range(EMPTY_RUN_LIMIT + 1)})
    assert closed == [(window, window in busy) for window in expected]
