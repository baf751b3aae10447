"""Events per CPU-second of each engine, as the slope between a small and a large input."""

import asyncio
import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.engines.engines import ENGINES, Engine
from benchmarks.engines.trial import cpu_seconds
from stream_app.local.broker import Broker

# A finished trial's gigabytes are freed before the next one writes its own.
BROKER_PROPERTIES = {"log.segment.delete.delay.ms": 0, "log.initial.task.delay.ms": 0}

Rates = dict[tuple[str, str], list[float]]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(ENGINES)))
@click.option(
    "--input",
    "inputs",
    type=click.Choice(["unkeyed", "keyed"]),
    multiple=True,
    default=["unkeyed", "keyed"],
    help="Only this input. Keyed by zone, the peers need no shuffle; Sitcast always gets the unkeyed one.",
)
@click.option("--repeats", default=1, type=click.IntRange(1), help="Report the median of this many slopes.")
@click.option("--scale", default=1.0, type=click.FloatRange(0.001, 4), help="Multiplies the input sizes.")
def main(names: tuple[str, ...], inputs: tuple[str, ...], repeats: int, scale: float) -> None:
    """Run the same job on the named engines, or on all, and check each output against the input.

    The job: parse EVE alerts, zone them, and count them by severity in 5-minute windows of event time.
    Sitcast, a real worker under default settings, also keeps contributors and forecasts; its records give
    each zone's total, so that is what is checked. The peers need `uv` and `mvn`, and are installed in the
    user's cache. The temporary folder needs 4 GB.
    """
    rates: Rates = {
        (name, kind): []
        for name in names or ENGINES
        for kind in (["unkeyed"] if name == "sitcast" else inputs)
    }
    for name in names or ENGINES:
        ENGINES[name].install()
    with (
        tempfile.TemporaryDirectory() as folder,
        Broker(Path(folder), properties=BROKER_PROPERTIES) as broker,
    ):
        # Repeats take turns, so that a slow spell of the machine does not fall on one engine.
        for _ in range(repeats):
            for (name, kind), found in rates.items():
                found.append(_slope(ENGINES[name], broker.address, kind, scale))
    _report(rates)


def _slope(engine: Engine, broker: str, kind: str, scale: float) -> float:
    small, large = sizes = [round(size * scale) for size in engine.sizes]
    times_s = []
    for events in sizes:
        times_s.append(asyncio.run(cpu_seconds(engine, broker, events, keyed=kind == "keyed")))
        click.echo(f"{engine.title}, {kind}: {events:,} events right in {times_s[-1]:.2f} CPU s", err=True)
    extra_s = times_s[1] - times_s[0]
    if extra_s < 2:
        click.echo("  Under 2 s apart, so this slope is mostly noise; raise --scale.", err=True)
    return (large - small) / extra_s if extra_s > 0 else float("nan")


def _report(rates: Rates) -> None:
    ours = rates.get(("sitcast", "unkeyed"))
    click.echo("| engine | input | events per CPU-second | range | Sitcast's ratio |")
    click.echo("| --- | --- | ---: | ---: | ---: |")
    for (name, kind), found in rates.items():
        spread = f"{min(found):,.0f} to {max(found):,.0f}" if len(found) > 1 else ""
        ratio = f"{median(ours) / median(found):.2f}" if ours and name != "sitcast" else ""
        click.echo(f"| {ENGINES[name].title} | {kind} | {median(found):,.0f} | {spread} | {ratio} |")


main(prog_name="python -m benchmarks.engines")
