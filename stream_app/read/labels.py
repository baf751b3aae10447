"""Reads known attack episodes from CSV."""

from pathlib import Path
from typing import NamedTuple

from stream_app.read.sheets import Sheet
from stream_app.settings import Settings
from stream_app.settings.inputs import LayoutSettings
from stream_app.times import iso


class Episode(NamedTuple):
    """Times are epoch seconds."""

    start: float
    end: float
    zone: str | None = None
    label: str | None = None

    def concerns(self, zone: str) -> bool:
        return self.zone is None or self.zone.casefold() == zone.casefold()


def read_labels(path: Path, settings: Settings) -> list[Episode]:
    """A layout whose `time` is `start` says how both times are spelled."""
    own = (
        layout for layout in settings.layouts.values() if [name.lower() for name in layout.time] == ["start"]
    )
    sheet = Sheet(path, settings, [(next(own, LayoutSettings()), ["start", "end"])], "`start` and `end`")
    zones = [zone or None for zone in sheet.zones("zone")]
    starts, ends = (times.tolist() for times in sheet.times(zones, ["start"], ["end"]))
    episodes = list(map(Episode, starts, ends, zones, [label or None for label in sheet.column("label")]))
    for row, episode in enumerate(episodes):
        if episode.end < episode.start:
            raise sheet.error(row, f"the end, {iso(episode.end)}, is before the start, {iso(episode.start)}")
    return episodes
