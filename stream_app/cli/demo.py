"""`sitcast demo`."""

import click
from rich.console import Console

from stream_app.local.demo import run_demo
from stream_app.local.player import DEFAULT_SPEED
from stream_app.local.views import LiveView, View


@click.command()
@click.option("--once", is_flag=True, help="End by itself when the two simulated days have been played.")
@click.option(
    "--speed",
    type=click.IntRange(1),
    default=DEFAULT_SPEED,
    show_default=True,
    help="Simulated seconds to a real one, on the day of the attacks.",
)
@click.option("--plain", is_flag=True, help="Print lines, as when the output is not a terminal.")
def command(once: bool, speed: int, plain: bool) -> None:
    """Start a local broker, a worker, simulated sensors and the dashboard, and show what they make.

    A calm day warms up the models. The next, played in about a minute, brings a slowly escalating
    campaign and a sudden attack. Then the sensors carry on in real time until Ctrl-C.

    The demo ignores your settings, takes free ports, and removes its data when it ends.
    """
    console = Console()
    run_demo(LiveView(console) if console.is_interactive and not plain else View(), speed, once)
