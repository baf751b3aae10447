"""`sitcast simulate`: seeded, labelled logs to try Sitcast on."""

import shlex
import sys
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import click

from stream_app.errors import UserError
from stream_app.simulate import SETTINGS_TOML, Simulation, simulate
from stream_app.times import iso

_LOGS = {"firewall": "firewall.log", "ids": "ids.log"}
_LABELS, _SETTINGS = "labels.csv", "sitcast.toml"


def _start(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        start = datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("write a time such as 2026-03-01 or 2026-03-01T10:00:00Z.") from None
    if not 2000 <= start.year < 9000:
        raise click.BadParameter("the year must be from 2000 to 8999.")
    return start.replace(tzinfo=start.tzinfo or UTC).timestamp()


def _a_number(_context: click.Context, _option: click.Parameter, number: float) -> float:
    if number != number:
        raise click.BadParameter("it must be a number.")
    return number


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the logs, their labels and matching settings.  [default: the lines to stdout]",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option("--days", type=click.FloatRange(0.01, 400), callback=_a_number, default=2, show_default=True)
@click.option("--start", callback=_start, help="ISO 8601, in UTC.  [default: to end at the last full hour]")
@click.option(
    "--volume",
    type=click.FloatRange(0, 1000),
    callback=_a_number,
    default=1,
    show_default=True,
    help="Scales the firewalls' everyday traffic.",
)
@click.option("--force", is_flag=True, help="Replace files that are already in the folder.")
def command(
    out: Path | None, seed: int, days: float, start: float | None, volume: float, force: bool
) -> None:
    """Write seeded, labelled firewall and IDS logs.

    Three zones have daily cycles and scanners. The last day, and every third before it, also has
    a slowly escalating campaign and a sudden attack.
    """
    simulation = simulate(seed, start, days, volume)
    if out is None:
        sys.stdout.writelines(f"{line.text}\n" for line in simulation)
        return
    taken = [name for name in (*_LOGS.values(), _LABELS, _SETTINGS) if (out / name).exists()]
    if taken and not force:
        raise UserError(f"{out / taken[0]} exists. Choose another folder, or add --force to replace it.")
    try:
        _write(simulation, out)
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror}.") from None
    files = [out / name for name in _LOGS.values()]
    backtest = [*files, "--config", out / _SETTINGS, "--labels", out / _LABELS, "--out", out / "backtest"]
    click.echo(
        f"Wrote {iso(simulation.start)} to {iso(simulation.end)}. Try:\n"
        f"  sitcast backtest {shlex.join(map(str, backtest))}",
        err=True,
    )


def _write(simulation: Simulation, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    (out / _SETTINGS).write_text(SETTINGS_TOML)
    rows = [f"{iso(e.start)},{iso(e.end)},{e.zone},{e.label}\n" for e in simulation.episodes]
    (out / _LABELS).write_text("".join(["start,end,zone,label\n", *rows]))
    with ExitStack() as files:
        logs = {topic: files.enter_context((out / name).open("w")) for topic, name in _LOGS.items()}
        for _, topic, text in simulation:
            logs[topic].write(f"{text}\n")
