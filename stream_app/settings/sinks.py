"""Where alerts are delivered. A sink's `type` says which of these classes holds its keys."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, Field, model_validator

from stream_app.records import AlertKind, AlertSeverity
from stream_app.settings.base import KafkaName, Listed, Seconds, Section
from stream_app.settings.kafka import KafkaSettings
from stream_app.settings.secrets import Secret

JsonFormat = Literal["ocsf", "ecs", "json"]
Format = Literal[JsonFormat, "cef"]


class BaseSinkSettings(Section):
    """The filters. An empty list lets everything through."""

    min_severity: AlertSeverity = "low"
    kinds: Listed[AlertKind] = []
    zones: Listed[str] = []
    historic: bool = False
    since: AwareDatetime | None = None


class NetworkSinkSettings(BaseSinkSettings):
    timeout_s: Seconds = Field(default=15, alias="timeout", ge=1)
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    @model_validator(mode="after")
    def _key_has_a_certificate(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self


class SyslogSettings(NetworkSinkSettings):
    type: Literal["syslog"]
    host: str = Field(
        pattern=r"^([\w-]{1,63}(\.[\w-]{1,63})*\.?|[0-9A-Fa-f.]*:[0-9A-Fa-f.]*:[0-9A-Fa-f:.]*)$"
    )
    port: int | None = Field(default=None, ge=1, le=65535)
    protocol: Literal["tcp", "tls", "udp"] = "tcp"
    format: Format = "cef"
    framing: Literal["newline", "octet"] | None = None
    facility: int = Field(default=16, ge=0, le=23)
    max_bytes: int = Field(default=8000, ge=1000, le=65000)

    @model_validator(mode="after")
    def _certificates_are_used(self) -> Self:
        if (self.ca_file or self.cert_file) and self.protocol != "tls":
            raise ValueError('ca_file and cert_file need protocol = "tls"')
        return self


class HttpSinkSettings(NetworkSinkSettings):
    url: Secret
    token: Secret | None = None
    username: str | None = Field(default=None, pattern=r"^[^:]+$")
    password: Secret | None = None
    headers: dict[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")], Secret] = {}

    @model_validator(mode="after")
    def _signs_in_one_way(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("give both username and password")
        if self.username and self.token is not None:
            raise ValueError("give either token, or username and password")
        return self


class SplunkSettings(HttpSinkSettings):
    type: Literal["splunk"]
    token: Secret
    format: Format = "json"
    index: str | None = None
    sourcetype: str | None = None


class ElasticsearchSettings(HttpSinkSettings):
    type: Literal["elasticsearch", "opensearch"]
    format: JsonFormat = "ecs"
    index: str = Field(default="sitcast-alerts", pattern=r"^[a-z0-9][a-z0-9._-]{0,199}$")
    template: bool = True


class AlertmanagerSettings(HttpSinkSettings):
    type: Literal["alertmanager"]
    labels: dict[Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")], str] = {}
    resend_every_s: Seconds = Field(default=60, alias="resend_every", ge=1)


class WebhookSettings(HttpSinkSettings):
    type: Literal["webhook"]
    format: Format = "json"


class KafkaSinkSettings(BaseSinkSettings):
    type: Literal["kafka"]
    topic: KafkaName
    format: Format = "json"
    kafka: KafkaSettings | None = None
    """Another cluster than the deployment's own."""


SinkSettings = Annotated[
    SyslogSettings
    | SplunkSettings
    | ElasticsearchSettings
    | AlertmanagerSettings
    | WebhookSettings
    | KafkaSinkSettings,
    Field(discriminator="type"),
]
