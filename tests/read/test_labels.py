import pytest

from stream_app.errors import UserError
from stream_app.read.labels import Episode, read_labels
from stream_app.settings import Settings
from tests.read.helpers import epoch


def test_either_column_can_settle_day_and_month(saved):
    path = saved("Known attacks\nLabel;Start;End\nscan;12/03/2026 11:00;13/03/2026 11:00\n;;\n")
    expected = Episode(epoch("2026-03-12T10:00Z"), epoch("2026-03-13T10:00Z"), None, "scan")
    assert read_labels(path, Settings(timezone="Europe/Berlin")) == [expected]


def test_a_layout_settles_what_the_file_does_not(saved):
    path = saved("start,end,zone\n01/03/2026,02/03/2026,dmz\n")
    with pytest.raises(UserError, match='time = "start"'):
        read_labels(path, Settings())
    (episode,) = read_labels(path, Settings(layouts={"labels": {"time": "start", "date_order": "dmy"}}))
    assert (episode.start, episode.zone) == (epoch("2026-03-01T00:00Z"), "dmz")


def test_a_header_alone_is_no_episodes(saved):
    assert read_labels(saved("start,end\n"), Settings()) == []


@pytest.mark.parametrize(
    ("row", "message"), [("2026-03-02,2026-03-01", "before the start"), ("2026-03-02,", "missing")]
)
def test_a_wrong_episode_names_its_line(saved, row, message):
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        read_labels(saved(f"start,end\n{row}"), Settings())
