"""The destinations."""

from typing import Any

from stream_app.forward.sinks.alertmanager import Alertmanager
from stream_app.forward.sinks.base import Sink
from stream_app.forward.sinks.elasticsearch import Elasticsearch
from stream_app.forward.sinks.kafka import Kafka
from stream_app.forward.sinks.splunk import Splunk
from stream_app.forward.sinks.syslog import Syslog
from stream_app.forward.sinks.webhook import Webhook
from stream_app.settings import Settings

SINKS: dict[str, type[Sink[Any]]] = {
    "alertmanager": Alertmanager,
    "elasticsearch": Elasticsearch,
    "kafka": Kafka,
    "opensearch": Elasticsearch,
    "splunk": Splunk,
    "syslog": Syslog,
    "webhook": Webhook,
}


def make_sink(name: str, settings: Settings) -> Sink[Any]:
    """Raises `UserError` if a secret, a certificate or the address is unusable."""
    options = settings.sinks[name]
    return SINKS[options.type](options, settings)
