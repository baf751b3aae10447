import pytest

from stream_app.errors import UserError
from stream_app.settings import load_settings


def load(tmp_path, plan):
    path = tmp_path / "sitcast.toml"
    path.write_text(f"[[alerts.maintenance]]\n{plan}")
    return load_settings(path).alerts.maintenance[0]


@pytest.mark.parametrize(
    ("bare", "quoted"),
    [
        ("start = 02:00:00\nend = 04:00:00", 'start = "2:00"\nend = "04:00"'),
        ("start = 2026-03-01\nend = 2026-03-02T06:00:00", 'start = "2026-03-01"\nend = "2026-03-02 06:00"'),
    ],
)
def test_times_can_be_quoted_or_not(tmp_path, bare, quoted):
    assert load(tmp_path, bare) == load(tmp_path, quoted)


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ('start = "soon"\nend = "04:00"', "is not a time"),
        ('start = "02:00"\nend = "2026-03-01 04:00"', "both as times of day"),
        ('start = "02:00Z"\nend = "04:00Z"', "set timezone instead"),
        ('start = "2026-03-02"\nend = "2026-03-01"', "end must be after start"),
        ('start = "2026-03-01T00:00Z"\nend = "2026-03-02"', "offset with both"),
        ('start = "2026-03-01"\nend = "2026-03-02"\ndays = ["sun"]', "days needs"),
        ('start = "02:00"\nend = "04:00"\ndays = ["someday"]', "'mon'"),
    ],
)
def test_a_wrong_span_is_explained(tmp_path, plan, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, plan)
