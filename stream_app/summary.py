"""The shape of a backtest's `summary.json`. A figure that cannot be worked out is null."""

from typing import Literal

from msgspec import Struct

Source = Literal["files", "topics", "series"]
Method = Literal["sitcast", "last_value", "seasonal", "ewma"]


class Example(Struct):
    """One rejected line. `reason` and `raw` hold log text, which must be shown as text."""

    origin: str
    """Such as `fw.log line 12` or `ids partition 0 offset 7`."""
    reason: str
    raw: str


class RejectedCause(Struct):
    """The lines that were rejected for one cause."""

    cause: str
    lines: int
    examples: list[Example]


class Accounting(Struct, kw_only=True):
    """What became of the input: `lines` = `counted` + `ignored` + `rejected`."""

    lines: int
    counted: int
    ignored: int
    """Well-formed lines that are no event, and events that an ignore rule matched."""
    rejected: int
    events: int
    """What the counted lines stand for, since one line can report many events."""
    rejections: list[RejectedCause]
    """Most frequent first."""


class StepScore(Struct):
    """The forecasts made `step` windows ahead."""

    step: int
    scored: int
    error: dict[Method, float]
    """Mean absolute error, of `p50` for Sitcast; every method is scored on the same windows."""
    coverage: float
    """The share of values between `p10` and `p90`, ideally 0.8."""


class ZoneSummary(Struct, kw_only=True):
    """One zone over the whole run."""

    zone: str
    windows: int
    events: int
    peak: float
    threshold: float
    incidents: int
    """Threat incidents."""
    relative_error: float | None
    """One-step error over the last-value forecast's; below 1 is better."""
    coverage: float | None


class EpisodeScore(Struct, kw_only=True):
    """One labelled episode. It is caught if a threat incident opens or rises in severity during it."""

    start: str
    end: str
    zone: str | None
    label: str | None
    caught_at: str | None
    caught_by: str | None
    """The kind of the alert that caught it."""
    threshold_at: str | None
    """When the value was first at the threshold during the episode."""
    lead_s: int | None
    """How long before `threshold_at` it was caught."""


class LabelScore(Struct, kw_only=True):
    """The threat alerts, judged against labelled episodes."""

    episodes: int
    caught: int
    false_alerts: int
    false_per_zone_day: float
    median_lead_s: float | None
    details: list[EpisodeScore]


class AlertScore(Struct, kw_only=True):
    """The incidents of the run."""

    incidents: dict[str, int]
    """By the kind of their first record."""
    threats_per_zone_day: float
    forecasts: int
    """Warnings of kind `forecast` whose outcome is known."""
    came_true: int
    """Of those, how many saw the value reach the threshold within the horizon."""
    came_true_share: float | None


class ThresholdScore(Struct, kw_only=True):
    """What the alert rules would have given with this threshold in every zone."""

    threshold: float
    current: bool
    incidents: int
    per_zone_day: float
    caught: int | None
    """This and the next need labels."""
    false_per_zone_day: float | None


class Summary(Struct, kw_only=True):
    """The result of a backtest."""

    schema: int = 1
    source: Source
    inputs: list[str]
    """The names of the files or topics."""
    warnings: list[str]
    """What makes the figures doubtful, to be shown before them."""
    start: str | None
    end: str | None
    """Both are null when nothing could be read."""
    window_s: int
    horizon: int
    zone_days: float
    """The time covered, summed over the zones that raise alerts."""
    accounting: Accounting
    season_s: int
    """The seasonal forecast repeats the value of this long before."""
    accuracy: list[StepScore]
    """Over all zones; a step that nothing could be scored for is left out."""
    alerts: AlertScore
    labels: LabelScore | None
    thresholds: list[ThresholdScore]
    zones: list[ZoneSummary]
