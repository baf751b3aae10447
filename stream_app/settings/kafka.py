"""Where Kafka is, and which topics to use."""

from typing import Literal

from pydantic import Field

from stream_app.settings.base import KafkaName, Listed, Section


class KafkaSettings(Section):
    brokers: Listed[str] = Field(default=["localhost:9092"], min_length=1)
    start: Literal["earliest", "latest"] = "earliest"


class TopicSettings(Section):
    """An output topic that is not set is named after the deployment: see `Settings`."""

    sources: Listed[KafkaName] = Field(default=["firewall", "ids"], min_length=1)
    forecasts: KafkaName | None = None
    alerts: KafkaName | None = None
    rejected: KafkaName | None = None
