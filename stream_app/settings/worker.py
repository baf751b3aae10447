"""How a worker paces itself and where it reports."""

from pydantic import Field

from stream_app.settings.base import Seconds, Section


class WorkerSettings(Section):
    host: str = "127.0.0.1"
    port: int | None = Field(default=None, ge=0, le=65535)
    """For metrics and probes. By default the first free port from 6066 on."""
    quiet_after_s: Seconds = Field(default=5, alias="quiet_after", ge=1)
    checkpoints_per_s: int = Field(default=20, ge=1, le=256)
    """How many zones a worker saves each second, at most."""
