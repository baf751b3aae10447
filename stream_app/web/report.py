"""Writes a backtest's `report.html`: one file that needs no network."""

import base64
import math
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from string import Template

import msgspec

from stream_app.records import ForecastRecord
from stream_app.summary import Summary, ZoneSummary
from stream_app.times import epoch_s
from stream_app.web import assets
from stream_app.web.incidents import Incident, Incidents, decode_alert
from stream_app.web.thinning import thin
from stream_app.web.track import Track, as_columns, decode_forecast

TOTAL_POINTS = 200_000
"""Shared between the zones, within the next two limits. The zones listed first get the detailed size."""
LEAST_POINTS, MOST_POINTS = 48, 6_000
DETAILED_ZONES, DETAILED_POINTS = 20, 2_000
INCIDENT_LIMIT = 20_000
SENSOR_INCIDENT_LIMIT = 500


class ZoneRun:
    """What the report shows of one zone. Records are kept as lines, which the garbage collector skips."""

    def __init__(self) -> None:
        self.track = Track()
        self.last = self.peak = b""
        self._highest = -math.inf

    def add(self, record: ForecastRecord, line: bytes) -> None:
        if self.track.add(record):
            self.last = line
            if not record.missing and record.situation > self._highest:
                self.peak, self._highest = line, record.situation


def write_report(out_dir: Path) -> None:
    """Make report.html from the summary.json, forecasts.jsonl and alerts.jsonl in the same folder."""
    summary = msgspec.json.decode((out_dir / "summary.json").read_bytes(), type=Summary)
    summary.zones.sort(key=lambda zone: (-zone.incidents, -zone.peak))
    runs: dict[str, ZoneRun] = defaultdict(ZoneRun)
    incidents = Incidents(INCIDENT_LIMIT)
    if summary.start is not None:
        for line in _lines(out_dir / "forecasts.jsonl"):
            forecast = decode_forecast(line)
            runs[forecast.zone].add(forecast, line)
        for line in _lines(out_dir / "alerts.jsonl"):
            incidents.add(decode_alert(line))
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


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb", buffering=2**20) as lines:
        yield from lines


def _packed_zone(zone: ZoneSummary, run: ZoneRun, incidents: list[Incident], budget: int) -> str:
    """Compressed on its own, so that the browser unpacks only the zone that it shows."""
    rows, thinned_by = thin(run.track.rows(), budget, [epoch_s(one.opened) for one in incidents])
    peak = decode_forecast(run.peak) if run.peak else None
    detail = {
        "threshold": zone.threshold,
        "history": as_columns(rows),
        "thinned_by": thinned_by,
        "forecast": decode_forecast(run.last).forecast if run.last else [],
        "peak": peak and {"time": peak.window_start, "contributors": peak.contributors},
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
