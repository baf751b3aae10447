"""The cost of the dashboard at 10,000 zones, and of long and wide reports: `python -m benchmarks.pages`."""

import random
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from stream_app import records, summary
from stream_app.settings import Settings
from stream_app.times import iso
from stream_app.web.dashboard import views
from stream_app.web.dashboard.store import Store
from stream_app.web.report import write_report
from stream_app.web.track import decode_forecast

WINDOW_S = 300
START_S = 1_700_000_100


def forecasts(zones: int, windows: int) -> Iterator[bytes]:
    """Records of full size, whose values are noise."""
    noise = random.Random(0)
    five = [records.Contributor(f"198.51.100.{n}", 40, 0.2) for n in range(5)]
    made_of = records.Contributors(five, five, five, five)
    model = records.ModelStatus(False, 0.7, "ok")
    for window in range(windows):
        start, end = (iso(START_S + (window + n) * WINDOW_S) for n in (0, 1))
        steps = [records.ForecastStep(end, *sorted(_value(noise) for _ in range(3)), 0.01)] * 12
        for zone in range(zones):
            record = records.ForecastRecord(
                id=f"zone-{zone}/{start}",
                zone=f"zone-{zone}",
                window_start=start,
                window_end=end,
                events=noise.randrange(1000),
                situation=_value(noise),
                level="low",
                threshold=80,
                forecast=steps,
                contributors=made_of,
                model=model,
                sensors={f"fw-{zone % 500}": 20},
            )
            yield msgspec.json.encode(record)


def _value(noise: random.Random) -> float:
    return round(noise.uniform(10, 60), 2)


def cpu_s(job: Callable[[], object]) -> float:
    before = time.process_time()
    job()
    return time.process_time() - before


def measure_dashboard(zones: int) -> None:
    settings = Settings()
    store = Store(settings)
    backfill = list(forecasts(zones, settings.dashboard.backfill // zones))
    took_s = cpu_s(lambda: list(map(store.add_forecast, backfill)))
    print(f"dashboard: takes in {len(backfill):,} records in {took_s:.2f} s")
    backfill.clear()
    for record in map(decode_forecast, forecasts(1, settings.dashboard.history)):
        for zone in store.zones.by_name.values():
            zone.track.add(record)
    lists = (views.zone_list, views.incident_list, views.sensor_list)
    took_s = cpu_s(lambda: [views.status(store), *(view(store, views.Query()) for view in lists)])
    peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"dashboard: {zones:,} full zones, {1000 * took_s:.0f} ms a refresh, peak {peak_mib:.0f} MiB")


def measure_report(folder: Path, zones: int, windows: int) -> None:
    with (folder / "forecasts.jsonl").open("wb") as file:
        file.writelines(value + b"\n" for value in forecasts(zones, windows))
    (folder / "alerts.jsonl").touch()
    (folder / "summary.json").write_bytes(msgspec.json.encode(_summary(zones, windows)))
    took_s = cpu_s(lambda: write_report(folder))
    size_mb = (folder / "report.html").stat().st_size / 1e6
    print(f"report: {zones:,} zones of {windows:,} windows in {took_s:.1f} s, {size_mb:.1f} MB")


def _summary(zones: int, windows: int) -> dict[str, object]:
    zone = {"windows": windows, "events": 0, "peak": 60, "threshold": 80, "incidents": 0}
    unscored = {"relative_error": None, "coverage": None}
    return {
        "source": "files",
        "inputs": ["noise"],
        "warnings": [],
        "start": iso(START_S),
        "end": iso(START_S + windows * WINDOW_S),
        "window_s": WINDOW_S,
        "horizon": 12,
        "zone_days": zones * windows / 288,
        "accounting": summary.Accounting(lines=0, counted=0, ignored=0, rejected=0, events=0, rejections=[]),
        "season_s": 86_400,
        "accuracy": [],
        "alerts": summary.AlertScore(
            incidents={}, threats_per_zone_day=0, forecasts=0, came_true=0, came_true_share=None
        ),
        "labels": None,
        "thresholds": [],
        "zones": [{"zone": f"zone-{n}"} | zone | unscored for n in range(zones)],
    }


if __name__ == "__main__":
    measure_dashboard(zones=10_000)
    with tempfile.TemporaryDirectory() as folder:
        measure_report(Path(folder), zones=1, windows=105_120)
        measure_report(Path(folder), zones=5_000, windows=96)
