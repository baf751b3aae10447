import json
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_app.read.clock import Clock
from stream_app.read.reader import Reader
from stream_app.settings import Settings
from tests.read.helpers import ARRIVAL, TIME, epoch, outcomes, read, sample

CISCO = sample("cisco")


@pytest.mark.parametrize(
    "stamp",
    [
        *(
            1772359207,
            1772359207000,
            "1772359207",
            "1772359207000000000",
            "20260301100007",
            "20260301T100007Z",
        ),
        *("2026-03-01 10:00:07", "2026-03-01T11:00:07+01", "2026-03-01 05:00:07 -0500", "2026/3/1 10:00:07"),
        *(
            "01.03.2026 10:00:07",
            "1 March 2026, 10:00:07",
            "Mar 1st, 2026 at 10:00:07 AM",
            "01-Mar-26 10:00:07",
        ),
        *("Sun, 01 Mar 2026 10:00:07 GMT", "Sun Mar  1 05:00:07 EST 2026", "01/Mar/2026:11:00:07 +0100"),
        *("2026-03-01 10:00:07,000 UTC", "Mar 1, 2026 @ 10:00:07.000", "2026-03-01 11:00:07 UTC+1"),
    ],
)
def test_spellings_of_one_time(stamp):
    assert read(json.dumps({"time": stamp}))["time"] == TIME


@pytest.mark.parametrize(("stamp", "hour"), [("12:30 AM", "00"), ("12:30 PM", "12"), ("1:30 p.m.", "13")])
def test_twelve_hour_clocks(stamp, hour):
    assert read(json.dumps({"time": f"2026-02-01 {stamp}"}))["time"] == f"2026-02-01T{hour}:30:00Z"


def test_day_and_month_are_not_guessed():
    assert "date_order" in read('{"time": "01/02/2026 10:00"}').reason


def test_each_sensor_has_its_own_time_zone():
    zones = {"timezone": "America/New_York", "sensors": {"FW1": {"timezone": "Asia/Tokyo"}}}
    assert read(f"Mar  1 19:00:07 fw1 {CISCO}", **zones)["time"] == TIME
    assert read(f"Mar  1 05:00:07 fw2 {CISCO}", **zones)["time"] == TIME
    assert read(f"{TIME} fw1 {CISCO}", **zones)["time"] == TIME


def test_a_zone_name_with_several_meanings_is_the_sensors_own():
    assert read(f"Mar 01 2026 18:00:07 CST: {CISCO}", timezone="Asia/Shanghai")["time"] == TIME
    assert read(f"Mar 01 2026 04:00:07 CST: {CISCO}", timezone="America/Chicago")["time"] == TIME


@pytest.mark.parametrize(
    ("stamp", "arrival", "date"),
    [
        ("Dec 31 23:59:58", "2026-01-01T00:00:03Z", "2025-12-31"),
        ("Jan  1 00:00:01", "2025-12-31T23:59:59Z", "2026-01-01"),
        ("Jun 13 10:00:00", "2026-03-01T00:00:00Z", "2025-06-13"),
        ("Feb 29 10:00:00", "2026-03-01T00:00:00Z", "2024-02-29"),
        ("2026-12-31T23:59:58Z", "2026-01-01T00:00:03Z", "2025-12-31"),  # a relay's wrong guess
        ("2099-12-31T23:59:58Z", "2026-01-01T00:00:03Z", "2099-12-31"),
    ],
)
def test_a_header_takes_the_latest_year_that_is_not_ahead(stamp, arrival, date):
    assert read(f"{stamp} fw1 {CISCO}", epoch(arrival))["time"][:10] == date


def test_a_shippers_time_tells_the_year_of_an_old_record():
    line = json.dumps({"@timestamp": "2023-01-01T00:00:03Z", "message": f"Dec 31 23:59:58 fw1 {CISCO}"})
    assert read(line)["time"] == "2022-12-31T23:59:58Z"


@pytest.mark.parametrize("moment", ["2025-10-26T00:30:00Z", "2025-10-26T01:30:00Z"])
def test_arrival_tells_the_passes_through_the_repeated_hour_apart(moment):
    assert (
        read(f"Oct 26 02:30:00 fw1 {CISCO}", epoch(moment) + 20, timezone="Europe/Berlin")["time"] == moment
    )


OFFSETS = st.sampled_from([UTC, timezone(timedelta(hours=5, minutes=45)), timezone(timedelta(hours=-8))])


@given(
    st.lists(
        st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1), timezones=OFFSETS), min_size=1, max_size=5
    ),
    st.sampled_from(["auto", "seconds", "milliseconds"]),
)
def test_times_read_together_are_those_that_python_reads(moments, precision):
    stamps = [moment.isoformat(timespec=precision) for moment in moments] * 100
    lines = [json.dumps({"time": stamp}).encode() for stamp in stamps]
    assert Reader(Settings()).read(lines, ARRIVAL).events.time.tolist() == list(map(epoch, stamps))


@given(st.integers(0, 31), st.sampled_from([*"069:-.+ TZ\né", ""]), st.booleans(), st.booleans())
def test_a_damaged_time_is_read_in_a_large_batch_as_it_is_alone(place, character, comes_first, among_numbers):
    good = "2026-03-01T10:00:07.250000+0100"
    damaged = json.dumps({"time": good[:place] + character + good[place + 1 :]}).encode()
    others = [
        json.dumps({"time": time}).encode() for time in (good, 1772355607.25 if among_numbers else good)
    ] * 60
    lines = [damaged, *others] if comes_first else [*others, damaged]
    found = outcomes(Reader(Settings()).read(lines, ARRIVAL))
    together, alone = found.pop(lines.index(damaged)), read(damaged)
    assert together == alone if isinstance(alone, dict) else together.reason == alone.reason
    assert {event["time"] for event in found.values()} == {"2026-03-01T09:00:07.250000Z"}


def test_a_date_further_ahead_than_any_time_zone_is_last_years():
    clock, arrival = Clock(Settings()), epoch("2027-01-04T15:00:00Z")
    assert clock.time("Jan  5 05:00:00", None, arrival) == epoch("2027-01-05T05:00:00Z")
    assert clock.time("Jan  5 09:00:00", None, arrival) == epoch("2026-01-05T09:00:00Z")
