"""How times and durations are written in records and messages."""

from datetime import UTC, datetime

DAY_S = 86_400
SECONDS_PER_UNIT = {"d": DAY_S, "h": 3600, "m": 60, "s": 1}


def iso(epoch_s: float) -> str:
    """ISO 8601 in UTC, such as `2026-03-01T10:00:00Z`."""
    return datetime.fromtimestamp(epoch_s, UTC).isoformat().replace("+00:00", "Z")


def epoch_s(text: str) -> float:
    """The inverse of `iso`; ValueError unless the text is ISO 8601 with a zone."""
    time = datetime.fromisoformat(text)
    if time.tzinfo is None:
        raise ValueError("the time has no zone")
    return time.timestamp()


def duration_text(seconds: float) -> str:
    """Whole seconds as the settings spell them, such as `1h30m`."""
    left, parts = round(abs(seconds)), []
    for unit, size in SECONDS_PER_UNIT.items():
        amount, left = divmod(left, size)
        if amount:
            parts.append(f"{amount}{unit}")
    return "".join(parts) or "0s"
