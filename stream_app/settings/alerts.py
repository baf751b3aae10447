"""When alerts open and resolve."""

from stream_app.settings.base import Section


class AlertSettings(Section):
    threshold: float = 80
