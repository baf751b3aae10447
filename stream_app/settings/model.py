"""How the forecaster starts and learns."""

from stream_app.settings.base import Section


class ModelSettings(Section):
    """The forecaster."""
