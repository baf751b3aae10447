"""Where alerts are delivered."""

from stream_app.settings.base import Section


class SinkSettings(Section):
    """One destination."""
