import os
import time

import pytest

from stream_app.read.reader import Reader
from stream_app.read.replay import Replay
from stream_app.settings import Settings
from tests.read.helpers import HEADER, epoch, outcomes, read_all, sample


def replayed(path, **settings):
    """The records, and what a worker makes of them."""
    replay = Replay(Settings(**settings), {"firewall": "logs", "ids": "logs"})
    values = [value for records in replay.records(path) for _, _, value in records]
    return values, Reader(Settings(**settings)).read(values, time.time())


@pytest.mark.parametrize(
    ("stamps", "rewritten"),
    [
        (["2021-03-01T10:00:07Z"], 0),
        (["Mar  1 10:00:07"], 1),
        (["2021-12-31T10:00:07Z"], 1),
        (["2020-10-25 02:30:00", "2020-10-25 02:10:00"], 1),
    ],
)
def test_a_line_is_rewritten_only_if_its_time_depends_on_the_file(saved, stamps, rewritten):
    lines = [f"{stamp} fw1 {sample('iptables')}" for stamp in stamps]
    path = saved("\n".join(lines))
    os.utime(path, (0, epoch("2021-03-02T00:00:00Z")))

    values, reading = replayed(path, timezone="Europe/Berlin")

    assert outcomes(reading) == {n - 1: e for n, e in read_all(path, timezone="Europe/Berlin").items()}
    assert sum(value.decode() not in lines for value in values) == rewritten


def test_a_line_without_a_time_is_rejected_by_the_worker_too(saved):
    _, reading = replayed(saved(f"{sample('iptables')}\n{HEADER}{sample('iptables')}"))
    assert ([rejection.line for rejection in reading.rejected], reading.events.line.tolist()) == ([0], [1])
