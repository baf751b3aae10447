"""How each sensor's lines are read."""

from stream_app.settings.base import Section, TimeZoneName


class SensorSettings(Section):
    timezone: TimeZoneName | None = None


class LayoutSettings(Section):
    """A team's own JSON fields or CSV columns."""
