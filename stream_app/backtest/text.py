"""A backtest's summary, for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from stream_app.backtest.output import REPORT_FILE
from stream_app.backtest.warnings import many_rejected
from stream_app.summary import Accounting, LabelScore, StepScore, Summary
from stream_app.terminal import harmless
from stream_app.times import duration_text

_MOST_CAUSES = 4
_RAW_SHOWN = 160


def doubts(warnings: Sequence[str], accounting: Accounting) -> str:
    """The warnings, with causes and examples where many lines were rejected."""
    lines = list(warnings)
    if many_rejected(accounting):
        causes = []
        for cause in accounting.rejections[:_MOST_CAUSES]:
            causes.append(f"  {cause.cause}: {cause.lines:,} lines, such as")
            for example in cause.examples[:2]:
                causes += [f"    {example.origin}: {example.reason}", f"      {example.raw[:_RAW_SHOWN]}"]
        lines[1:1] = causes
    return "\n".join(map(harmless, lines))


def overview(summary: Summary, out: Path) -> str:
    alerts, window = summary.alerts, duration_text(summary.window_s)
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in alerts.incidents.items()) or "none"
    rows = {
        "Lines": _lines(summary.accounting),
        "Replayed": f"{summary.start} to {summary.end}, in windows of {window}",
        "Zones": f"{len(summary.zones):,}",
    }
    for score in summary.accuracy[:1] + summary.accuracy[-1:]:
        rows[f"Step {score.step}"] = _accuracy(score)
    rows["Incidents"] = f"{kinds} ({alerts.threats_per_zone_day:.2f} threats per zone-day)"
    if alerts.forecasts:
        rows["Came true"] = f"{alerts.came_true:,} of {alerts.forecasts:,} forecast alerts"
    if summary.labels:
        rows["Episodes"] = _episodes(summary.labels)
    rows["Report"] = str(out / REPORT_FILE)
    return "\n".join(f"{name:<10} {text}" for name, text in rows.items())


def _lines(lines: Accounting) -> str:
    return f"{lines.counted:,} counted, {lines.ignored:,} ignored, {lines.rejected:,} rejected"


def _episodes(labels: LabelScore) -> str:
    text = f"{labels.caught} of {labels.episodes} caught, {labels.false_per_zone_day:.2f} false per zone-day"
    if labels.median_lead_s is None:
        return text
    return f"{text}, median lead over the threshold {labels.median_lead_s / 60:g} min"


def _accuracy(score: StepScore) -> str:
    error = score.error
    return (
        f"error {error['sitcast']:.3g} (last value {error['last_value']:.3g}, seasonal "
        f"{error['seasonal']:.3g}, EWMA {error['ewma']:.3g}); the 80% band held {score.coverage:.0%}"
    )
