"""All settings of a deployment."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from stream_app.settings.alerts import AlertSettings
from stream_app.settings.base import KafkaName, Seconds, Section, TimeZoneName
from stream_app.settings.dashboard import DashboardSettings
from stream_app.settings.inputs import LayoutSettings, SensorSettings
from stream_app.settings.kafka import KafkaSettings, TopicSettings
from stream_app.settings.model import ModelSettings
from stream_app.settings.sinks import SinkSettings
from stream_app.settings.worker import WorkerSettings
from stream_app.settings.zones import (
    ALL_ZONES,
    AssetSettings,
    IgnoreRule,
    SeverityOverride,
    ZoneName,
    ZoneSettings,
    unambiguous,
)


class Settings(Section):
    """Keyword arguments are spelled as in the file: `Settings(window="1m")`."""

    name: KafkaName = "sitcast"
    window_s: Seconds = Field(default=300, alias="window", ge=1)
    grace_s: Seconds = Field(default=30, alias="grace")
    horizon: int = Field(default=12, ge=1, le=288)
    timezone: TimeZoneName = "UTC"
    max_zones: int = Field(default=20_000, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    kafka: KafkaSettings = Field(default_factory=KafkaSettings)
    topics: TopicSettings = Field(default_factory=TopicSettings)
    worker: WorkerSettings = Field(default_factory=WorkerSettings)
    sensors: dict[str, SensorSettings] = {}
    layouts: dict[str, LayoutSettings] = {}
    zones: Annotated[dict[ZoneName, ZoneSettings], AfterValidator(unambiguous)] = {}
    assets: list[AssetSettings] = []
    overrides: list[SeverityOverride] = []
    ignore: list[IgnoreRule] = []
    model: ModelSettings = Field(default_factory=ModelSettings)
    alerts: AlertSettings = Field(default_factory=AlertSettings)
    sinks: dict[KafkaName, SinkSettings] = {}
    dashboard: DashboardSettings = Field(default_factory=DashboardSettings)

    @property
    def forecasts_topic(self) -> str:
        return self.topics.forecasts or f"{self.name}.forecasts"

    @property
    def alerts_topic(self) -> str:
        return self.topics.alerts or f"{self.name}.alerts"

    @property
    def rejected_topic(self) -> str:
        return self.topics.rejected or f"{self.name}.rejected"

    @property
    def totals_topic(self) -> str:
        """The internal topic between the fold and forecast agents."""
        return f"{self.name}.totals"

    @property
    def state_topic(self) -> str:
        """The changelog of the Faust table."""
        return f"{self.name}.state"

    @property
    def publishes_all(self) -> bool:
        """Whether the zone `all`, the sum of the others, exists."""
        return any(zone.networks for zone in self.zones.values())

    def raises_alerts(self, zone: str) -> bool:
        own = self.zones[zone].alerts if zone in self.zones else None
        return not (zone == ALL_ZONES and self.publishes_all) if own is None else own

    def threshold_of(self, zone: str) -> float:
        own = self.zones[zone].threshold if zone in self.zones else None
        return self.alerts.threshold if own is None else own
