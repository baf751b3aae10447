import gzip
import json
import random
from collections import Counter
from contextlib import closing
from unittest.mock import Mock

import msgspec
import numpy as np
import pytest
from click.testing import CliRunner

from stream_app.backtest.files import fold_files
from stream_app.backtest.gather import gather
from stream_app.backtest.run import Backtest
from stream_app.backtest.spill import Spill
from stream_app.backtest.warnings import about_scale
from stream_app.backtest.whatif import what_if_engine
from stream_app.cli import main
from stream_app.engine import Engine, make_forecaster
from stream_app.errors import UserError
from stream_app.read.series import Series, ZoneSeries
from stream_app.settings import Settings
from stream_app.times import iso
from tests.backtest.inputs import START, WINDOW_S, as_lines, attack, event, read, write
from tests.read.helpers import sample

OUTPUTS = {"forecasts.jsonl", "alerts.jsonl", "summary.json", "report.html"}


def sitcast(*arguments):
    return CliRunner().invoke(main, ["backtest", *map(str, arguments)], catch_exceptions=False)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("attack")
    labels = folder / "labels.csv"
    labels.write_text(
        f"start,end,zone\n{iso(START + 40 * WINDOW_S)},{iso(START + 44 * WINDOW_S)},DMZ\n"
        f"{iso(START)},{iso(START + 600)},office\n{iso(START)},{iso(START + 600)},typo\n"
    )
    ran = sitcast(write(folder / "log.json", attack()), "--labels", labels, "--out", folder / "out")
    assert ran.exit_code == 0
    return ran, folder / "out", json.loads((folder / "out/summary.json").read_text())


def test_every_window_of_every_zone_is_published_with_its_events(result):
    expected = Counter()
    for item in attack():
        minute = int(item["time"][14:16]) // 5 * 5
        expected[f"{item['zone']}/{item['time'][:14]}{minute:02}:00Z"] += item.get("count", 1)
    _, out, summary = result
    assert {record["id"]: record["events"] for record in read(out / "forecasts.jsonl")} == expected
    assert (summary["accounting"]["lines"], summary["accounting"]["events"]) == (
        len(attack()),
        expected.total(),
    )
    assert set(contents(out)) == OUTPUTS


def test_labels_are_scored_and_one_for_an_unknown_zone_is_reported(result):
    ran, _, summary = result
    assert [episode["caught_by"] for episode in summary["labels"]["details"]] == ["threshold", None]
    assert "1 of 2 caught" in ran.stdout
    assert "no zone is named typo" in ran.stderr


def test_order_compression_and_cutting_change_no_record(result, tmp_path):
    events = attack()
    random.Random(0).shuffle(events)
    first = write(tmp_path / "a.json", events[:100])
    (tmp_path / "b.json.gz").write_bytes(gzip.compress(as_lines(events[100:])))

    Backtest(Settings(), tmp_path / "out").of_files(tmp_path / "b.json.gz", first, first)

    for name in ("forecasts.jsonl", "alerts.jsonl"):
        assert read(tmp_path / "out" / name) == read(result[1] / name) != []


def test_another_threshold_is_scored_as_a_run_with_it_turns_out(tmp_path):
    log = write(tmp_path / "log.json", [*attack(), event(20, zone="office", severity="high", count=2)])

    usual = Backtest(Settings(), tmp_path / "usual").of_files(log)
    lower = Backtest(Settings(alerts={"threshold": 50}), tmp_path / "lower").of_files(log)

    scores = {score.threshold: score for score in usual.thresholds}
    assert [threshold for threshold, score in scores.items() if score.current] == [80]
    assert scores[80].incidents == sum(usual.alerts.incidents.values())
    assert scores[50].incidents == sum(lower.alerts.incidents.values()) > scores[80].incidents


def test_other_thresholds_get_the_alerts_of_their_own_runs_through_climbs_and_noise():
    rng, settings = random.Random(2), Settings()
    values = [30 + rng.gauss(0, 3) + 1.2 * max(0, window % 70 - 30) for window in range(140)]
    judges = {threshold: Mock() for threshold in (35.0, 55.0, 75.0, 200.0)}
    forecaster = make_forecaster(settings, None)

    def alerts_of(engine):
        closed = [engine.close_values(START + n * WINDOW_S, {"a": value}) for n, value in enumerate(values)]
        return [alert.id for window in closed for alert in window.alerts]

    alerts_of(what_if_engine(settings, forecaster, judges, watch_sensors=False))

    shown = {t: [a for call in judge.see.call_args_list for a in call.args[2]] for t, judge in judges.items()}
    assert "forecast" in {alert.kind for alert in shown[75]}
    for threshold, alerts in shown.items():
        own = Engine(Settings(alerts={"threshold": threshold}), forecaster)
        assert [alert.id for alert in alerts] == alerts_of(own)


def test_watching_other_thresholds_changes_no_record(result):
    settings = Settings()
    engine = Engine(settings, make_forecaster(settings))
    with closing(Spill()) as spill:
        gather(fold_files([result[1].parent / "log.json"], settings), spill, settings, None, progress=False)
        records = [engine.close(*window) for window in spill.windows()]

    for name in ("forecasts", "alerts"):
        plain = [msgspec.to_builtins(record) for closed in records for record in getattr(closed, name)]
        assert plain == read(result[1] / f"{name}.jsonl")


def test_every_line_is_accounted_for_and_rejections_are_prominent(tmp_path):
    config = tmp_path / "sitcast.toml"
    config.write_text('[[ignore]]\nsignature = "Own scanner"\n')
    flow = {"timestamp": "2024-01-01T00:00:00.000000+0000", "event_type": "flow"}
    lines = [event(0, count=7), event(0, signature="Own scanner", count=5), flow]
    lines += ['{"time": \x1b[2J', {"time": "2200-01-01T00:00:00Z"}]

    ran = sitcast(write(tmp_path / "log.json", lines), "--config", config, "--out", tmp_path / "out")

    summary = json.loads((tmp_path / "out/summary.json").read_text())
    rejections = summary["accounting"].pop("rejections")
    assert summary["accounting"] == {"lines": 5, "counted": 1, "ignored": 2, "rejected": 2, "events": 7}
    assert [cause["examples"][0]["origin"][-6:] for cause in rejections] == ["line 4", "line 5"]
    assert ran.exit_code == 0
    assert summary["warnings"][0] in ran.stderr
    assert "2 of 5 lines" in ran.stderr and "log.json line 4" in ran.stderr
    assert "\\x1b[2J" in ran.stderr and "\x1b" not in ran.stderr


def test_reading_nothing_is_an_error_that_the_summary_explains(tmp_path):
    ran = sitcast(write(tmp_path / "log.json", ['{"time": '] * 9), "--out", tmp_path / "out")

    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert ran.exit_code == 2
    assert "9 of 9 lines were rejected" in summary["warnings"][0]
    assert summary["accounting"]["rejections"][0]["examples"][0]["reason"] in ran.stderr


def test_lines_without_a_time_are_rejected_rather_than_put_into_one_window(tmp_path):
    ran = sitcast(write(tmp_path / "dmesg.log", [sample("iptables")] * 9), "--out", tmp_path / "out")

    assert ran.exit_code == 2
    assert "9 of 9 lines were rejected" in ran.stderr and "holds no time" in ran.stderr


def test_a_failed_run_leaves_the_earlier_result_alone(tmp_path, monkeypatch):
    def fail(folder):
        raise OSError(28, "No space left on device")

    out = tmp_path / "out"
    out.mkdir()
    for name in OUTPUTS:
        (out / name).write_text("earlier")
    monkeypatch.setattr("stream_app.backtest.run.write_report", fail)

    for lines, message in [([], "the input is empty"), ([event(0)], "No space left")]:
        ran = sitcast(write(tmp_path / "log.json", lines), "--out", out)
        assert ran.exit_code == 2 and message in ran.stderr
        assert contents(out) == dict.fromkeys(OUTPUTS, b"earlier")


def test_an_event_dated_years_away_costs_a_bounded_number_of_windows(tmp_path):
    log = write(tmp_path / "log.json", [event(0), event(1), {"time": "2004-01-01T00:00:00Z"}])

    summary = Backtest(Settings(), tmp_path / "out").of_files(log)

    assert len(read(tmp_path / "out/forecasts.jsonl")) == 1003
    assert "no data from 2004-01-01T00:05:00Z to 2024-01-01T00:00:00Z" in summary.warnings[0]


def test_more_zones_than_the_limit_are_refused(tmp_path):
    log = write(tmp_path / "log.json", [event(0, zone=f"host{number}") for number in range(4)])
    with pytest.raises(UserError, match="more than 3 zones"):
        Backtest(Settings(max_zones=3), tmp_path / "out").of_files(log)


def test_a_series_keeps_its_spacing_scale_and_gaps(tmp_path):
    hours = [*range(30), *range(33, 40)]
    rows = [f"{iso(START + 17 + hour * 3600)},{-5000 - hour % 3}" for hour in reversed(hours)]
    (tmp_path / "series.csv").write_text("\n".join(["time,value", *rows]))

    summary = Backtest(Settings(), tmp_path / "out").of_series(tmp_path / "series.csv")

    records = read(tmp_path / "out/forecasts.jsonl")
    assert (summary.window_s, summary.accounting.counted) == (3600, len(hours))
    assert [record["window_start"] for record in records] == [iso(START + 17 + h * 3600) for h in range(40)]
    assert [hour for hour, record in enumerate(records) if not record["missing"]] == hours
    assert records[-1]["forecast"][0]["p50"] == pytest.approx(-5001, abs=10)
    assert not summary.warnings


def test_a_threshold_below_most_of_a_series_is_doubted():
    series = Series(300, {"logins": ZoneSeries(np.arange(3), np.array([10, 4000, 5000]))})
    assert "logins reach the threshold, 80," in about_scale(series, Settings())[0]
    assert not about_scale(series, Settings(alerts={"threshold": 4500}))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give one thing to replay"),
        (["log.json", "--topics"], "Give one thing to replay"),
        (["log.json", "--since", "7d"], "need --topics"),
        (["absent.json"], "There is no file absent.json"),
        (["."], "is a folder"),
        (["--topics", "--since", "soon"], '"soon" is not a time'),
        (["--topics", "--since", "1d", "--until", "2d"], "--since must be before --until"),
    ],
)
def test_a_mistake_is_named(arguments, message, tmp_path):
    ran = sitcast(*arguments, "--out", tmp_path)
    assert ran.exit_code == 2 and message in ran.stderr
