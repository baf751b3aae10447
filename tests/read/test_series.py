import pytest

from stream_app.errors import UserError
from stream_app.read.series import read_series
from stream_app.settings import Settings
from tests.read.helpers import epoch

START = int(epoch("2026-03-01T10:00:00Z"))


def rows(*values, separator=";"):
    lines = [f"{START + 300 * step}{separator}{value}" for step, value in enumerate(values)]
    return "\n".join([f"time{separator}value", *lines])


def test_zones_can_be_out_of_order_with_gaps_and_repeats(saved):
    text = (
        "Load\n\nZone,VALUE,Timestamp\nb,-2.5,2026-03-01 10:15\nb,1,2026-03-01 10:00\nb,,2026-03-01 10:05\n"
    )
    series = read_series(saved(text + "b,1,2026-03-01 10:00\na,1e3,2026-03-01 10:00\n"), Settings())
    assert (series.window_s, list(series.zones)) == (300, ["a", "b"])
    assert series.zones["b"].times.tolist() == [START, START + 900]
    assert series.zones["b"].values.tolist() == [1, -2.5]


@pytest.mark.parametrize(
    "values",
    [("1234.5", "1.25"), ("1234,5", "1,250"), ("1.234,5", "1,25"), ("1,234.5", "1.250"), ("1 234,5", "1,25")],
)
def test_either_decimal_mark(saved, values):
    assert read_series(saved(rows(*values)), Settings()).zones["default"].values.tolist() == [1234.5, 1.25]


def test_a_mark_that_nothing_settles_is_asked_for(saved):
    path = saved(rows("1,250", "7"))
    with pytest.raises(UserError, match=r"line 2: .* set decimal"):
        read_series(path, Settings())
    assert read_series(path, Settings(layouts={"mine": {"decimal": ","}})).zones["default"].values[0] == 1.25


def test_letter_case_makes_no_new_zone(saved):
    path = saved(f"time,zone,value\n{START},DMZ,1\n{START + 60},dmz,2\n{START + 120},dmz,2")
    assert list(read_series(path, Settings()).zones) == ["dmz"]
    assert list(read_series(path, Settings(zones={"Dmz": {}})).zones) == ["Dmz"]


def test_a_layout_names_the_columns(saved):
    settings = Settings(layouts={"mine": {"time": "at", "value": "hits", "zone": "site"}})
    assert list(read_series(saved(f"at,site,hits\n{START},x,1\n{START + 60},x,2"), settings).zones) == ["x"]


def test_times_a_second_off_join_the_grid(saved):
    text = "time,value\n" + "".join(f"{START + s},1\n" for s in (0, 300, 601, 900, 1200, 1499))
    assert read_series(saved(text), Settings()).zones["default"].times.tolist() == [
        START + 300 * i for i in range(6)
    ]


def test_local_times_pass_through_the_repeated_hour(saved):
    text = "time,value\n" + "".join(
        f"2025-10-26 {t},{i}\n" for i, t in enumerate(["2:00", "2:30", "2:00", "2:30"])
    )
    assert len(read_series(saved(text), Settings(timezone="Europe/Berlin")).zones["default"].times) == 4


def test_hourly_local_times_pass_through_the_repeated_hour(saved):
    text = "time,value\n" + "".join(f"2025-10-26 {t}:00,{i}\n" for i, t in enumerate([1, 2, 2, 3]))
    assert len(read_series(saved(text), Settings(timezone="Europe/Berlin")).zones["default"].times) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "It is empty"),
        ("when,hits\n1,2", "`time` and `value`"),
        ("time,value", "two different times"),
        (rows("", ""), "no values"),
        (rows(1, "many"), "line 3: the value 'many'"),
        (rows(1, "inf"), "line 3: the value 'inf'"),
        (rows(1, "2,5", separator=","), "line 3: the row has 3 cells"),
        (rows(1, 2) + "\nTotal;3", "line 4: the time 'Total'"),
        (rows(1, 2) + f"\n{START};3", "line 4: line 2 gives"),
        (rows(1, 2, 3, 4) + f"\n{START + 1030};3", "line 6: .* evenly spaced"),
        ("time,value\n01/02/2026,1\n01/03/2026,2", "date_order"),
    ],
)
def test_a_fault_names_its_line_and_cause(saved, text, message):
    with pytest.raises(UserError, match=message):
        read_series(saved(text), Settings())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"{START + 450};1", "line 42: .* falls between"),
        ("9999-12-31 00:00;1", "line 42: the time is before"),
    ],
)
def test_a_stray_row_is_named(saved, row, message):
    with pytest.raises(UserError, match=message):
        read_series(saved(f"{rows(*range(40))}\n{row}"), Settings())
