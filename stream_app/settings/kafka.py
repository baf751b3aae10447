"""Where Kafka is, how to sign in, and which topics to use."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stream_app.settings.base import KafkaName, Listed, Section
from stream_app.settings.secrets import Secret


def _address(text: str) -> str:
    found = re.fullmatch(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::(\d{1,5}))?", text)
    if not found or int(found[1] or 0) > 65535:
        # The value is not quoted, because a URL may hold a password.
        raise ValueError('write a broker as "host:port" or "[IPv6 address]:port", with nothing in front')
    return text


Address = Annotated[str, AfterValidator(_address)]
Mechanism = Annotated[
    Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], BeforeValidator(lambda name: str(name).upper())
]


class KafkaSettings(Section):
    brokers: Listed[Address] = Field(default=["localhost:9092"], min_length=1)
    start: Literal["earliest", "latest"] = "earliest"

    tls: bool | None = None
    """By default, on as soon as a certificate or a user name is given."""
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    key_password: Secret | None = None

    sasl_mechanism: Mechanism = "SCRAM-SHA-512"
    username: str | None = None
    password: Secret | None = None

    @property
    def uses_tls(self) -> bool:
        return bool(self.ca_file or self.cert_file or self.username) if self.tls is None else self.tls

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError("SASL needs both username and password")
        if "sasl_mechanism" in self.model_fields_set and not self.username:
            raise ValueError("sasl_mechanism needs username and password")
        if (self.key_file or self.key_password is not None) and not self.cert_file:
            raise ValueError("key_file and key_password need cert_file")
        if (self.ca_file or self.cert_file) and not self.uses_tls:
            raise ValueError("ca_file and cert_file have no effect with tls = false; remove one or the other")
        return self


class TopicSettings(Section):
    """An output topic that is not set is named after the deployment: see `Settings`."""

    sources: Annotated[Listed[KafkaName], AfterValidator(lambda names: list(dict.fromkeys(names)))] = Field(
        default=["firewall", "ids"], min_length=1
    )
    forecasts: KafkaName | None = None
    alerts: KafkaName | None = None
    rejected: KafkaName | None = None
    partitions: int = Field(default=4, ge=1, le=1024)
    """Of each topic that Sitcast creates. At most this many workers forecast."""
    replicas: int | None = Field(default=None, ge=1)
    """Of each topic that Sitcast creates. By default one on each broker, up to three."""
