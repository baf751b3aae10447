import asyncio

import pytest
import trustme
from aiokafka import TopicPartition
from aiokafka.errors import KafkaConnectionError
from aiokafka.protocol.fetch import FetchRequest

from stream_app.errors import UserError
from stream_app.kafka.client import admin, connection_options, consumer, producer
from stream_app.local.process import free_port
from stream_app.settings import Settings
from tests.support.security import PASSWORD, pkcs8


def assert_round_trip(deployment):
    deployment.produce(deployment.ids, [{"n": 1}])
    assert deployment.read(deployment.ids) == [{"n": 1}]


@pytest.mark.parametrize("connect", [admin, consumer, producer])
async def test_an_absent_broker_is_named_with_the_fix(connect):
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(UserError, match=f"Cannot reach Kafka at {address}.*sitcast broker"):
        async with connect(Settings(kafka={"brokers": address})):
            pass


async def test_a_consumer_stops_quietly_while_a_fetch_waits_to_retry(deployment):
    deployment.create_topic(deployment.ids)
    failed = asyncio.Event()
    async with consumer(deployment.settings, retry_backoff_ms=60_000) as reader:
        send = reader._client.send

        async def lose_fetches(node, request, **options):
            if request.API_KEY != FetchRequest.API_KEY:
                return await send(node, request, **options)
            failed.set()
            raise KafkaConnectionError

        reader._client.send = lose_fetches
        reader.assign([TopicPartition(deployment.ids, 0)])
        await failed.wait()
    assert not any(link.connected() for link in reader._client._conns.values())


def test_one_live_broker_in_the_list_is_enough(deployment, broker):
    deployment.configure(kafka__brokers=f"127.0.0.1:{free_port()},{broker.address}")
    assert_round_trip(deployment)


@pytest.mark.parametrize("mechanism", ["PLAIN", "scram-sha-512"])
def test_sasl_works_over_tls(guarded, secured, mechanism):
    guarded.configure(**secured.scram(), kafka__sasl_mechanism=mechanism)
    assert_round_trip(guarded)


def test_sasl_is_in_the_clear_only_on_request(guarded, secured):
    address = secured.addresses["SASL_PLAINTEXT"]
    guarded.configure(kafka__brokers=address, kafka__username="trusted", kafka__password=PASSWORD)
    with pytest.raises(UserError, match=r"kafka.tls = false"):
        guarded.create_topics()
    guarded.configure(kafka__tls=False)
    assert_round_trip(guarded)


def test_an_encrypted_client_key_needs_its_password(guarded, secured, tmp_path):
    (tmp_path / "key.pem").write_bytes(pkcs8(secured.client, "sesame"))
    guarded.configure(**secured.mutual_tls(), kafka__key_file=tmp_path / "key.pem")
    with pytest.raises(UserError, match=r"kafka.key_password"):
        guarded.create_topics()
    (tmp_path / "password").write_text("sesame\n")
    guarded.configure(kafka__key_password__file=tmp_path / "password")
    assert_round_trip(guarded)


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ({"kafka__password": "wrong-horse"}, "refused the sign-in"),
        ({"kafka__sasl_mechanism": "SCRAM-SHA-256"}, "kafka.sasl_mechanism"),
    ],
)
def test_a_refused_sign_in_is_explained_without_the_password(guarded, secured, change, advice):
    guarded.configure(**secured.scram() | change)
    result = guarded.run("tail", "alerts")
    assert result.returncode == 2
    assert advice in result.stderr
    assert "horse" not in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("listener", "tls", "advice"),
    [
        ("SSL", False, "kafka.tls = true"),
        ("SSL", True, "kafka.cert_file"),
        ("SASL_SSL", True, "kafka.username"),
        ("SASL_PLAINTEXT", False, "kafka.username"),
    ],
)
def test_missing_credentials_name_the_setting(guarded, secured, listener, tls, advice):
    guarded.configure(
        kafka__brokers=secured.addresses[listener], **{"kafka__ca_file": secured.ca_file} if tls else {}
    )
    with pytest.raises(UserError, match=advice):
        guarded.create_topics()


def test_a_broker_certificate_from_another_issuer_is_refused(guarded, secured, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    guarded.configure(**secured.scram() | {"kafka__ca_file": tmp_path / "other.pem"})
    with pytest.raises(UserError, match="certificate is not trusted"):
        guarded.create_topics()


def test_a_broker_certificate_for_another_name_is_refused(guarded, secured):
    address = secured.addresses["SASL_SSL"].replace("127.0.0.1", "localhost")
    guarded.configure(**secured.scram() | {"kafka__brokers": address})
    with pytest.raises(UserError, match="mismatch"):
        guarded.create_topics()


def test_a_missing_ca_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"kafka.ca_file .*absent.pem"):
        connection_options(Settings(kafka={"ca_file": tmp_path / "absent.pem"}))


def test_a_wrong_advertised_address_is_found(guarded, secured):
    guarded.configure(kafka__brokers=secured.addresses["MISADVERTISED"])
    with pytest.raises(UserError, match=r"advertised.listeners"):
        guarded.create_topics()
