"""Writes a backtest's `report.html`: one file that needs no network."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import Template
from typing import TypeVar

import msgspec

from stream_app.records import AlertRecord, ForecastRecord
from stream_app.summary import Summary, ZoneSummary
from stream_app.web import assets
from stream_app.web.incidents import Incident, Incidents
from stream_app.web.thinning import thin
from stream_app.web.track import Track, as_columns, epoch_s

TOTAL_POINTS = 200_000
"""Shared between the zones, within the next two limits. The zones listed first get the detailed size."""
LEAST_POINTS, MOST_POINTS = 48, 6_000
DETAILED_ZONES, DETAILED_POINTS = 20, 2_000
INCIDENT_LIMIT = 20_000
SENSOR_INCIDENT_LIMIT = 500

Record = TypeVar("Record")


class ZoneRun:
    """What the report shows of one zone's forecast records."""

    def __init__(self) -> None:
        self.track = Track()
        self.last: ForecastRecord | None = None
        self.peak: ForecastRecord | None = None

    def add(self, record: ForecastRecord) -> None:
        if self.track.add(record):
            self.last = record
            if not record.missing and (self.peak is None or record.situation > self.peak.situation):
                self.peak = record


def write_report(out_dir: Path) -> None:
    """Make report.html from the summary.json, forecasts.jsonl and alerts.jsonl in the same folder."""
    summary = msgspec.json.decode((out_dir / "summary.json").read_bytes(), type=Summary)
    summary.zones.sort(key=lambda zone: (-zone.incidents, -zone.peak))
    runs: dict[str, ZoneRun] = defaultdict(ZoneRun)
    incidents = Incidents(INCIDENT_LIMIT)
    if summary.start is not None:
        for forecast in _records(out_dir / "forecasts.jsonl", ForecastRecord):
            runs[forecast.zone].add(forecast)
        for alert in _records(out_dir / "alerts.jsonl", AlertRecord):
            incidents.add(alert)
    share = min(max(TOTAL_POINTS // max(len(runs), 1), LEAST_POINTS), MOST_POINTS)
    details = [
        _packed_zone(
            zone,
            runs[zone.zone],
            incidents.of_zone(zone.zone),
            budget=max(share, DETAILED_POINTS) if rank < DETAILED_ZONES else share,
        )
        for rank, zone in enumerate(summary.zones)
    ]
    health = incidents.of_sensors()[:SENSOR_INCIDENT_LIMIT]
    page = _page({"summary": summary, "details": details, "health": health})
    (out_dir / "report.html").write_bytes(page.encode())


def _records(path: Path, kind: type[Record]) -> Iterator[Record]:
    with path.open("rb") as lines:
        yield from map(msgspec.json.Decoder(kind).decode, lines)


def _packed_zone(zone: ZoneSummary, run: ZoneRun, incidents: list[Incident], budget: int) -> str:
    """Compressed on its own, so that the browser unpacks only the zone that it shows."""
    rows, thinned_by = thin(run.track.rows(), budget, [epoch_s(one.opened) for one in incidents])
    detail = {
        "threshold": zone.threshold,
        "history": as_columns(rows),
        "thinned_by": thinned_by,
        "forecast": run.last.forecast if run.last else [],
        "peak": run.peak and {"time": run.peak.window_start, "contributors": run.peak.contributors},
        "incidents": incidents,
    }
    return base64.b64encode(zlib.compress(msgspec.json.encode(detail))).decode()


def _page(data: object) -> str:
    library, script, style = assets.chart_library(), assets.script_of("report"), assets.style_of("report")
    policy = assets.security_policy(
        scripts=f"{assets.digest_source(library)} {assets.digest_source(script)}",
        styles=assets.digest_source(style),
    )
    # Without "<", no text in the data can end its element.
    inert = msgspec.json.encode(data).decode().replace("<", "\\u003c")
    markup = Template(assets.markup_of("report"))
    return markup.substitute(policy=policy, style=style, data=inert, library=library, script=script)
