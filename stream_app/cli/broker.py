"""`sitcast broker`."""

import os
from contextlib import suppress
from pathlib import Path

import click

from stream_app.local.broker import Broker
from stream_app.local.process import on_termination


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=9092, show_default=True, help="0 picks any.")
@click.option(
    "--dir",
    "directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where topics are kept between runs.  [default: ~/.local/share/sitcast/broker-PORT]",
)
def command(port: int, directory: Path | None) -> None:
    """Run a one-node Apache Kafka on loopback until interrupted.

    The first start downloads Kafka, and Java if the machine has none.
    """
    on_termination()
    data_home = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    directory = directory or data_home / "sitcast" / f"broker-{port}"
    click.echo(f"Starting Kafka with its data in {directory}. Ctrl-C stops it.", err=True)
    with suppress(KeyboardInterrupt), Broker(directory, port) as broker:
        click.echo(f"Kafka is ready at {broker.address}")
        broker.wait()
