"""`sitcast parse`: how each line of a file is read."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import orjson

from stream_app.cli.options import settings_option
from stream_app.fold.placement import IGNORED_TIER, Placer
from stream_app.fold.situation import WEIGHTS
from stream_app.fold.tally import check_times
from stream_app.fold.totals import TIERS
from stream_app.read.event import GRADES, Events
from stream_app.read.files import Chunk, read_file
from stream_app.read.values import PROTOCOLS
from stream_app.settings import Settings
from stream_app.times import iso

Result = dict[str, Any]
_OUTCOMES = ("event", "by ignore rule", "ignored", "rejected")


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--summary", "only_summary", is_flag=True, help="Print only the counts by format and outcome.")
@settings_option
def command(file: Path, only_summary: bool, settings: Settings) -> None:
    """Show how each line of FILE is read, as JSON, with its zone and weight. `-` is standard input.

    A summary by format and outcome follows on standard error.
    """
    placer, summary = Placer(settings), Summary()
    for chunk in read_file(file, settings):
        results = _results(chunk, placer)
        summary.add(results)
        if not only_summary:
            sys.stdout.buffer.write(b"".join([orjson.dumps(result) + b"\n" for result in results]))
            sys.stdout.buffer.flush()
    click.echo("\n".join(summary.lines()), err=not only_summary)


def _results(chunk: Chunk, placer: Placer) -> list[Result]:
    reading = chunk.reading
    formats = {int(row): name for name, rows in reading.formats for row in rows}
    results: dict[int, Result] = {
        row: {"line": chunk.first_line + row, "status": "ignored", "format": formats[row]}
        for row in sorted(formats)
        if chunk.lines[row].strip()
    }
    possible, impossible = check_times(reading.events, time.time())
    for row, fields in _events(reading.events, possible.tolist(), placer):
        results[row] |= fields
    for row in reading.undated:
        results[row]["time_assumed"] = True
    for rejection in reading.rejected + impossible:
        results[rejection.line] |= {
            "status": "rejected",
            "cause": rejection.cause,
            "reason": rejection.reason,
        }
        if rejection.sensor:
            results[rejection.line]["sensor"] = rejection.sensor
    return list(results.values())


def _events(events: Events, possible: list[bool], placer: Placer) -> Iterator[tuple[int, Result]]:
    if not len(events):
        return
    zones, zone_names, tiers = placer.place(events)
    for row, zone, tier, counts in zip(events.rows(), zones.tolist(), tiers.tolist(), possible, strict=True):
        if not counts:
            continue
        line, moment, grade, count, src_ip, dst_ip, dst_port, protocol, signature, sensor, _ = row
        (kind, action, severity), importance = (GRADES[grade], None) if tier == IGNORED_TIER else TIERS[tier]
        fields = {
            "status": "event",
            "time": iso(moment),
            "kind": kind,
            "action": action,
            "severity": severity,
            "src_ip": src_ip,
            "dst_ip": dst_ip,
            "dst_port": dst_port,
            "protocol": PROTOCOLS[protocol],
            "signature": signature,
            "sensor": sensor,
            "zone": zone_names[zone],
            "count": count,
            "importance": importance,
            "weight": 0.0 if tier == IGNORED_TIER else round(WEIGHTS[tier], 4),
        }
        yield line, fields | {"ignore_rule": True} if tier == IGNORED_TIER else fields


class Summary:
    def __init__(self) -> None:
        self._lines: Counter[tuple[str, str]] = Counter()
        self._causes: Counter[str] = Counter()
        self._examples: dict[str, Result] = {}
        self._undated = 0

    def add(self, results: list[Result]) -> None:
        self._lines.update(
            (r["format"], "by ignore rule" if "ignore_rule" in r else r["status"]) for r in results
        )
        for result in results:
            self._undated += "time_assumed" in result
            if "cause" in result:
                self._causes[result["cause"]] += 1
                self._examples.setdefault(result["cause"], result)

    def lines(self) -> Iterator[str]:
        formats = sorted({name for name, _ in self._lines})
        counts = {name: [self._lines[name, outcome] for outcome in _OUTCOMES] for name in formats}
        totals = [sum(self._lines[name, outcome] for name in formats) for outcome in _OUTCOMES]
        width = max(map(len, ["format", *formats]))
        yield "format".ljust(width) + "".join(f"{outcome:>16}" for outcome in _OUTCOMES)
        for name, row in [*counts.items(), ("total", totals)]:
            yield name.ljust(width) + "".join(f"{count:>16,}" for count in row)
        for cause, count in self._causes.most_common():
            example = self._examples[cause]
            yield f"{count:,} rejected as {cause}, first on line {example['line']}: {example['reason']}"
        if self._undated:
            yield (
                f"{self._undated:,} events hold no time. On a topic they take their record's, but `backtest` and "
                "`send` reject them in a file; save the log with its syslog headers."
            )
