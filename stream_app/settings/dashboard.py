"""Where the dashboard listens, and how much it keeps."""

from pydantic import Field

from stream_app.settings.base import Section
from stream_app.settings.secrets import Secret


class DashboardSettings(Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8066, ge=0, le=65535)
    token: Secret | None = None
    """Needed on any address but loopback."""
    history: int = Field(default=288, ge=2, le=20_000)
    """Windows kept for each zone."""
    backfill: int = Field(default=50_000, ge=1)
    """How many of the latest forecast records are read at the start."""
