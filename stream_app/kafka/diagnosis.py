"""Finds out why Kafka cannot be used, since the client reports every cause alike."""

import asyncio
import ssl
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

PATIENCE_S = 10


async def explain_failure(connection: dict[str, Any]) -> str:
    """Try each configured broker, and those that it advertises, and say what goes wrong."""
    options = dict(connection)
    hosts = collect_hosts(options.pop("bootstrap_servers"), randomize=False)
    causes = await asyncio.gather(*(_explain_broker(host, port, options) for host, port, _ in hosts))
    return " ".join(causes)


async def _explain_broker(host: str, port: int, options: dict[str, Any]) -> str:
    advertised = await _list_brokers(host, port, options)
    if isinstance(advertised, str):
        return f"Cannot reach Kafka at {host}:{port}: {advertised}"
    for other_host, other_port in advertised:
        if isinstance(await _list_brokers(other_host, other_port, options), str):
            return (
                f"Kafka at {host}:{port} answers, but refers clients to {other_host}:{other_port}, which "
                "cannot be reached from here. Check that broker and its advertised.listeners."
            )
    return f"The connection to Kafka at {host}:{port} broke, but it answers now. Try again."


async def _list_brokers(host: str, port: int, options: dict[str, Any]) -> list[tuple[str, int]] | str:
    """The brokers that this one knows, or why it does not say."""
    try:
        async with asyncio.timeout(PATIENCE_S):
            link = await create_conn(host, port, **options)
            try:
                metadata = await link.send(MetadataRequest([]))
            finally:
                link.close()
    except (OSError, ValueError, errors.KafkaError) as error:
        return _cause(error, options)
    return [(broker[1], broker[2]) for broker in metadata.brokers]


def _cause(error: Exception, options: dict[str, Any]) -> str:
    match error:
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted ({error.verify_message.rstrip('.')}). Set kafka.ca_file to "
                "its issuer, and name the broker in kafka.brokers as the certificate does."
            )
        case errors.SaslAuthenticationFailed() | errors.AuthenticationFailedError():
            return "it refused the sign-in. Check kafka.username, kafka.password and kafka.sasl_mechanism."
        case errors.UnsupportedSaslMechanismError():
            return f"it does not offer {options['sasl_mechanism']}. Change kafka.sasl_mechanism."
        case errors.IllegalSaslStateError():
            return (
                "this port does not use SASL. Change the port, or remove kafka.username and kafka.password."
            )
        case TimeoutError():
            return f"no answer in {PATIENCE_S} s. Check kafka.brokers, and any firewall on the way."
        case ssl.SSLError() | ConnectionResetError() | errors.KafkaError() | ValueError():
            return f"it closed the connection. {_mismatch(options)}"
    return "nothing answers there. Check kafka.brokers, or start a local one with `sitcast broker`."


def _mismatch(options: dict[str, Any]) -> str:
    if "ssl_context" not in options:
        return "If this is Kafka's port, it may need TLS (kafka.tls = true) or SASL (kafka.username)."
    return (
        "This port may not use TLS (kafka.tls = false), or it may need a client certificate that it trusts "
        "(kafka.cert_file) or SASL (kafka.username)."
    )
