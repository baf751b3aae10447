"""How the forecaster starts and learns."""

from pathlib import Path

from pydantic import Field

from stream_app.settings.base import Section


class ModelSettings(Section):
    """The forecaster."""

    weights: Path | None = None
    """A file from `sitcast train`, in place of the starting weights that ship with Sitcast."""
    learning_rate: float = Field(default=1e-3, ge=0, le=1)
    """Of each zone's online NAWL steps; 0 freezes the weights."""
