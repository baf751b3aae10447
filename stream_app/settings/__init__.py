"""Typed settings, from a TOML file and `SITCAST_*` variables."""

from stream_app.settings.loading import load_settings
from stream_app.settings.root import Settings

__all__ = ["Settings", "load_settings"]
