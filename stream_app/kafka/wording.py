"""Published records as single lines for people."""

from stream_app.records import AlertRecord, ForecastRecord, RejectedRecord
from stream_app.terminal import harmless


def forecast_line(record: ForecastRecord) -> str:
    parts = [
        record.window_start,
        f"{record.zone:<12}",
        f"{record.situation:5.1f} {record.level:<8}",
        f"{record.events:>7,} events",
    ]
    if record.forecast:
        following = record.forecast[0]
        parts.append(f"next {following.p50:5.1f} ({following.p10:.0f} to {following.p90:.0f})")
        parts.append(f"breach risk up to {max(step.p_breach for step in record.forecast):.0%}")
    notes = {
        "warming up": record.model.warming_up,
        "sensors silent": record.missing,
        "maintenance": record.maintenance,
        f"{record.late:,} late": record.late,
    }
    parts += [f"[{note}]" for note, applies in notes.items() if applies]
    return harmless("  ".join(parts))


def alert_line(record: AlertRecord) -> str:
    state = f"{record.state.upper():<8} {record.severity:<8} {record.kind:<9}"
    note = "  [historic]" if record.historic else ""
    return harmless(f"{record.time}  {record.zone:<12}  {state}  {record.summary}{note}")


def rejected_line(record: RejectedRecord) -> str:
    parts = [f"{record.topic}[{record.partition}]@{record.offset}", record.cause, record.reason]
    details = {"events": record.count > 1 and record.count, "sensor": record.sensor, "zone": record.zone}
    parts += [f"{name}={value}" for name, value in details.items() if value]
    if record.raw:
        parts.append(f"| {record.raw}")
    return harmless("  ".join(parts))
