"""Reads known attack episodes from CSV."""

import csv
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from stream_app.settings import Settings


class Episode(NamedTuple):
    """Times are epoch seconds."""

    start: float
    end: float
    zone: str | None = None
    label: str | None = None


def read_labels(path: Path, settings: Settings) -> list[Episode]:
    return [
        Episode(
            datetime.fromisoformat(row["start"]).timestamp(),
            datetime.fromisoformat(row["end"]).timestamp(),
            row.get("zone") or None,
            row.get("label") or None,
        )
        for row in csv.DictReader(path.read_text().splitlines())
    ]
