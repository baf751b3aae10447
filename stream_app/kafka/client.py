"""Connections to Kafka, with failures put in words that a user can act on."""

import asyncio
import logging
import ssl
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, errors
from aiokafka.admin import AIOKafkaAdminClient

from stream_app.errors import UserError
from stream_app.kafka.diagnosis import explain_failure
from stream_app.settings import Settings
from stream_app.settings.kafka import KafkaSettings

CLOSING_PATIENCE_S = 5
ACL_ERRORS = (
    errors.TopicAuthorizationFailedError,
    errors.GroupAuthorizationFailedError,
    errors.ClusterAuthorizationFailedError,
)
CONNECTION_ERRORS = (errors.KafkaConnectionError, errors.NodeNotReadyError, errors.RequestTimedOutError)

# Without a handler, Python would print the client's own complaints beside our explanation.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


def connection_options(settings: Settings) -> dict[str, Any]:
    """The keyword arguments that every aiokafka client takes: brokers, TLS and SASL."""
    kafka = settings.kafka
    options: dict[str, Any] = {
        "bootstrap_servers": kafka.brokers,
        "client_id": settings.name,
        "security_protocol": "SSL" if kafka.uses_tls else "PLAINTEXT",
    }
    if kafka.uses_tls:
        options["ssl_context"] = _tls_context(kafka)
    if kafka.password is not None:
        options |= {
            "security_protocol": f"SASL_{options['security_protocol']}",
            "sasl_mechanism": kafka.sasl_mechanism,
            "sasl_plain_username": kafka.username,
            "sasl_plain_password": kafka.password.get_secret_value(),
        }
    return options


def producer(settings: Settings, **options: Any) -> AbstractAsyncContextManager[AIOKafkaProducer]:
    """A producer that waits for all replicas; leaving the block flushes it."""
    return _started(AIOKafkaProducer, AIOKafkaProducer.stop, settings, {"acks": "all"} | options)


def consumer(settings: Settings, **options: Any) -> AbstractAsyncContextManager[AIOKafkaConsumer]:
    """A consumer that skips aborted transactions, commits only when told to, and starts at the earliest."""
    defaults = {
        "isolation_level": "read_committed",
        "enable_auto_commit": False,
        "auto_offset_reset": "earliest",
    }
    return _started(AIOKafkaConsumer, stop_consumer, settings, defaults | options)


def admin(settings: Settings) -> AbstractAsyncContextManager[AIOKafkaAdminClient]:
    """A client for topics and groups."""
    return _started(AIOKafkaAdminClient, AIOKafkaAdminClient.close, settings, {})


@asynccontextmanager
async def explained(settings: Settings) -> AsyncIterator[None]:
    """Turn a refusal or a lost connection in the block into a `UserError` that names the cause."""
    try:
        yield
    except ACL_ERRORS as error:
        raise UserError(f"Kafka refused access ({error}). Grant the ACLs listed in docs/kafka.md.") from None
    except CONNECTION_ERRORS:
        raise UserError(await explain_failure(connection_options(settings))) from None


@asynccontextmanager
async def _started(
    kind: Any, close: Callable[[Any], Awaitable[None]], settings: Settings, options: dict[str, Any]
) -> AsyncIterator[Any]:
    client = kind(**(connection_options(settings) | options))
    try:
        async with explained(settings):
            await client.start()
            yield client
    finally:
        # After a failure, a producer would wait for ever to flush to a broker that is gone.
        with suppress(TimeoutError):
            await asyncio.wait_for(close(client), CLOSING_PATIENCE_S if sys.exception() else None)


async def stop_consumer(client: AIOKafkaConsumer) -> None:
    # aiokafka lets out the cancellation of a fetch that was waiting to retry, as if it were the caller's.
    await asyncio.gather(client.stop(), return_exceptions=True)
    await client._client.close()


def _tls_context(kafka: KafkaSettings) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=kafka.ca_file)
    except OSError as error:
        raise UserError(f"kafka.ca_file {kafka.ca_file} is not a readable PEM file: {error}.") from None
    if kafka.cert_file:
        # With no password at all, OpenSSL would stop and ask for one.
        password = "" if kafka.key_password is None else kafka.key_password.get_secret_value()
        try:
            context.load_cert_chain(kafka.cert_file, kafka.key_file, password)
        except OSError as error:
            raise UserError(
                f"Cannot load the client certificate {kafka.cert_file}: {error}. kafka.cert_file and "
                "kafka.key_file must be a matching pair in PEM; an encrypted key needs kafka.key_password."
            ) from None
    return context
