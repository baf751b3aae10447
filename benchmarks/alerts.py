"""Measures `forecast` alerts, and what closing a window costs.

python benchmarks/alerts.py campaigns [--seeds N] [--first-seed N]   lead and precision on simulated days
python benchmarks/alerts.py files FILE... [--config FILE]            precision on logs, each backtested alone
python benchmarks/alerts.py cost                                     CPU a zone, outside the forecaster
"""

import random
import tomllib
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import thread_time

import click
import msgspec

from stream_app.backtest.run import Backtest
from stream_app.cli.options import settings_option
from stream_app.engine import Engine, make_forecaster
from stream_app.fold.placement import Placer
from stream_app.fold.tally import Tally, check_times
from stream_app.fold.totals import WindowTotals
from stream_app.forecast import Forecast, Observation, ZoneModel
from stream_app.read.reader import Reader
from stream_app.records import AlertRecord
from stream_app.settings import Settings
from stream_app.simulate import SETTINGS_TOML, simulate
from stream_app.summary import AlertScore
from stream_app.times import iso

START = 1_767_225_600  # 2026-01-01
SIMULATED = Settings(**tomllib.loads(SETTINGS_TOML))


@click.group(help=__doc__)
def main() -> None: ...


@main.command()
@click.option("--seeds", default=20)
@click.option("--first-seed", type=int, help="By default, a random one.")
def campaigns(seeds: int, first_seed: int | None) -> None:
    first_seed = random.randrange(10**9) if first_seed is None else first_seed
    leads, scores, counts, zone_days = [], [], Counter[str](), 0.0
    for seed in range(first_seed, first_seed + seeds):
        with TemporaryDirectory() as folder:
            simulation, out = simulate(seed, START), Path(folder, "out")
            logs, labels = Path(folder, "logs"), Path(folder, "labels.csv")
            logs.write_text("".join(f"{line.text}\n" for line in simulation))
            rows = "".join(f"{iso(e.start)},{iso(e.end)},{e.zone},{e.label}\n" for e in simulation.episodes)
            labels.write_text(f"start,end,zone,label\n{rows}")
            summary = Backtest(SIMULATED, out, labels).of_files(logs)
            alerts = msgspec.json.Decoder(AlertRecord).decode_lines((out / "alerts.jsonl").read_bytes())
        assert summary.labels
        leads += [
            _lead_windows(alerts, episode.zone, episode.start, episode.threshold_at)
            for episode in summary.labels.details
            if episode.label == "campaign" and episode.threshold_at
        ]
        scores.append(summary.alerts)
        counts.update(episodes=summary.labels.episodes, caught=summary.labels.caught)
        counts.update(false=summary.labels.false_alerts)
        zone_days += summary.zone_days
    click.echo(f"seeds {first_seed} to {first_seed + seeds - 1}")
    click.echo(f"campaigns warned of before the threshold: {sum(lead > 0 for lead in leads)} of {len(leads)}")
    click.echo(f"median lead: {median(leads):g} windows (an unwarned campaign counts as 0)")
    click.echo(_came_true(scores))
    click.echo(f"attacks caught: {counts['caught']} of {counts['episodes']}")
    click.echo(f"false incidents: {counts['false']} in {zone_days:.0f} zone-days")


def _lead_windows(alerts: list[AlertRecord], zone: str | None, start: str, breach: str) -> float:
    warnings = (a.time for a in alerts if (a.zone, a.kind) == (zone, "forecast") and a.state != "resolved")
    first = next((time for time in warnings if start < time < breach), breach)
    return (
        datetime.fromisoformat(breach) - datetime.fromisoformat(first)
    ).total_seconds() / SIMULATED.window_s


def _came_true(scores: list[AlertScore]) -> str:
    true, warnings = sum(score.came_true for score in scores), sum(score.forecasts for score in scores)
    share = f" ({true / warnings:.0%})" if warnings else ""
    return f"forecast alerts that came true within the horizon: {true} of {warnings}{share}"


@main.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@settings_option
def files(paths: tuple[Path, ...], settings: Settings) -> None:
    scores = []
    for path in paths:
        with TemporaryDirectory() as folder:
            summary = Backtest(settings, Path(folder, "out")).of_files(path)
        scores.append(summary.alerts)
        click.echo(f"{path.name}: {summary.zone_days:.1f} zone-days, incidents {summary.alerts.incidents}")
    click.echo(_came_true(scores))


@main.command()
def cost() -> None:
    """Every zone gets the events of the simulated `dmz`: about 80 a window, from 50 sources."""
    reading = Reader(SIMULATED).read([line.text.encode() for line in simulate(0, START, 3)], START + 86_400)
    tally = Tally(Placer(SIMULATED), SIMULATED.window_s)
    tally.add(reading.events, check_times(reading.events, START + 86_400)[0])
    windows = sorted(tally.drain().items())
    for zones, count in ((1, 288), (10_000, 6)):
        click.echo(f"{zones:,} zones: {_cost_s(zones, windows[:count]) * 1e3:.3f} ms a zone")


def _cost_s(zones: int, windows: list[tuple[int, WindowTotals]]) -> float:
    forecaster, costs = make_forecaster(SIMULATED), []
    step, forecasting_s = forecaster.step, 0.0

    def timed_step(models: Sequence[ZoneModel], observations: Sequence[Observation]) -> list[Forecast]:
        nonlocal forecasting_s
        began = thread_time()
        forecasts = step(models, observations)
        forecasting_s = thread_time() - began
        return forecasts

    forecaster.step = timed_step  # type: ignore[method-assign]
    engine = Engine(SIMULATED, forecaster)
    for number, totals in windows:
        copies = WindowTotals({f"zone-{n}": totals.zones["dmz"] for n in range(zones)}, totals.sensors)
        began = thread_time()
        engine.close(number, copies)
        costs.append(thread_time() - began - forecasting_s)
    return median(costs) / zones


if __name__ == "__main__":
    main()
