import msgspec
import numpy as np

from stream_app.read.event import Event
from stream_app.seal.bookmark import Bookmark
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Source
from stream_app.seal.segment import Records
from stream_app.seal.source import Layout, SourceFold
from tests.seal.simulation import PLACER, START, read

PACE = Pace(window_s=300, grace_s=30, quiet_after_s=5)


def cuts_by_second(times):
    """A live partition gets `times[second]`, or else a punctual event, in each second after a window's end."""
    layout = Layout(PACE, read, PLACER, 1, {"events": 1})
    fold, cuts = SourceFold(Source("events", 0), Bookmark(epoch=1, window_s=300, offset=0), layout), {}
    for offset, second in enumerate(range(-10, 35)):
        clock = START + second
        values = [
            msgspec.json.encode(Event(START + time, 12)) for time in (second, times.get(second, second))
        ]
        records = Records(values, np.arange(2) + 2 * offset, np.full(2, clock))
        for cut in fold.advance(records, 2 * offset + 2, clock, clock, None):
            cuts[second] = cut
    return cuts


def test_a_window_is_sent_before_it_is_due_and_closed_by_a_bare_claim():
    cuts = cuts_by_second({})
    assert not cuts[15].is_empty
    assert cuts[30].is_empty


def test_an_event_at_the_end_of_the_grace_travels_with_the_claim():
    assert not cuts_by_second({30: -1})[30].is_empty


def test_a_quiet_source_that_wakes_in_a_replay_reports_its_events_and_so_takes_back_its_claim():
    layout = Layout(PACE, read, PLACER, 1, {"events": 1})
    fold = SourceFold(Source("events", 0), Bookmark(epoch=1, window_s=300, offset=0), layout)
    nothing = Records([], np.arange(0), np.zeros(0))
    old = Records([msgspec.json.encode(Event(START - 86400, 12))], np.arange(1), np.full(1, START + 1))

    [quiet] = fold.advance(nothing, 0, START, START, None)
    [awake] = fold.advance(old, 1, START + 1, START + 1, None)

    assert (quiet.is_empty, awake.is_empty) == (True, False)
