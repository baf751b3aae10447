"""What the demo shows: a live table on a terminal, and plain lines elsewhere."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Self

import click
from rich.console import Console, Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from stream_app.kafka.wording import alert_line, forecast_line
from stream_app.records import AlertRecord, ForecastRecord
from stream_app.terminal import harmless

BARS = "▁▂▃▄▅▆▇█"
COLOURS = {"calm": "green", "low": "green", "moderate": "yellow", "high": "red", "critical": "bold red"}
STATE_COLOURS = {"open": "bold red", "update": "yellow", "resolved": "green"}
WIDTH_BESIDE_HISTORY = 62


class View:
    """Plain lines: every alert, and each zone's forecast once a simulated hour."""

    def __init__(self) -> None:
        self._zones_seen: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def progress(self, text: str) -> None:
        click.echo(text, err=True)

    def dashboard(self, address: str) -> None:
        click.echo(f"Dashboard: {address}")

    def forecast(self, record: ForecastRecord) -> None:
        if record.window_start.endswith(":00:00Z") or record.zone not in self._zones_seen:
            self._zones_seen.add(record.zone)
            click.echo(f"forecast  {forecast_line(record)}")

    def alert(self, record: AlertRecord) -> None:
        record.historic = False  # true of all the demo's replay, and so not worth saying
        click.echo(f"ALERT     {alert_line(record)}")


class LiveView(View):
    """Each zone's recent and forecast values in a table, with the alerts scrolling past above it."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._address = "starting"
        self._latest: dict[str, ForecastRecord] = {}
        self._history: dict[str, deque[float]] = defaultdict(lambda: deque(maxlen=72))
        self._open: dict[str, AlertRecord] = {}
        self._live = Live(console=console, get_renderable=self._draw, refresh_per_second=8)

    def __enter__(self) -> Self:
        self._live.start(refresh=True)
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def progress(self, text: str) -> None:
        self._console.print(Text(text, "dim"), soft_wrap=True)

    def dashboard(self, address: str) -> None:
        self._address = address

    def forecast(self, record: ForecastRecord) -> None:
        self._history[record.zone].append(record.situation)
        self._latest[record.zone] = record

    def alert(self, record: AlertRecord) -> None:
        if record.state == "resolved":
            self._open.pop(record.incident, None)
        else:
            self._open[record.incident] = record
        row = Table.grid(Column(no_wrap=True), Column(), padding=(0, 1))
        heading = Text.assemble(
            (f"{_clock(record.time)} ", "dim"), (f"{record.state:<8}", STATE_COLOURS[record.state])
        )
        row.add_row(heading, Text.assemble((f"{record.kind}: ", "bold"), harmless(record.summary)))
        self._console.print(row)

    def _draw(self) -> Group:
        # Called from rich's own thread, hence the copies.
        latest, incidents = sorted(self._latest.copy().items()), list(self._open.copy().values())
        footer = Text.assemble("Dashboard: ", (self._address, "bold cyan"), ("   Ctrl-C stops", "dim"))
        if not latest:
            return Group(Text("Waiting for the worker to load its model."), footer)
        now = max(record.window_end for _, record in latest)
        title = Text.assemble(("\nSitcast", "bold"), f"   simulated time {_clock(now)} UTC")
        table = Table("zone", "past", "next hour", "now", "breach", "open alerts", box=None, pad_edge=False)
        for column in table.columns:
            column.no_wrap = True
        for zone, record in latest:
            kinds = sorted({alert.kind for alert in incidents if alert.zone == zone})
            table.add_row(*self._cells(record), Text(" ".join(kinds), "bold red"))
        return Group(title, table, footer)

    def _cells(self, record: ForecastRecord) -> list[Text]:
        room = max(8, self._console.width - WIDTH_BESIDE_HISTORY)
        risk = max(step.p_breach for step in record.forecast)
        return [
            Text(harmless(record.zone), "bold"),
            _bars(list(self._history[record.zone].copy())[-room:], record.threshold, "blue"),
            _bars((step.p50 for step in record.forecast), record.threshold, "cyan"),
            Text(f"{record.situation:3.0f} {record.level:<8}", COLOURS[record.level]),
            Text(f"{risk:5.0%}", "bold red" if risk >= 0.5 else ""),
        ]


def _bars(values: Iterable[float], threshold: float, colour: str) -> Text:
    """Values from 0 to 100, red from the threshold on."""
    top = len(BARS) - 1
    return Text.assemble(
        *((BARS[round(value / 100 * top)], "red" if value >= threshold else colour) for value in values)
    )


def _clock(time: str) -> str:
    return time[5:16].replace("T", " ")
