"""Where the dashboard listens."""

from stream_app.settings.base import Section


class DashboardSettings(Section):
    host: str = "127.0.0.1"
