import signal

import pytest

from stream_app.errors import UserError
from stream_app.local.broker import Broker
from stream_app.local.process import free_port
from tests.support import Deployment, listens, wait_until


def test_topics_outlast_a_restart_and_the_broker_does_not_outlast_its_command(tmp_path):
    port = free_port()
    deployment = Deployment(f"127.0.0.1:{port}", tmp_path)
    arguments = ("broker", "--port", port, "--dir", tmp_path / "données d'essai")
    try:
        first = deployment.start(*arguments)
        wait_until(lambda: "Kafka is ready" in first.output(), 300, first.output)
        deployment.produce(deployment.ids, [{"n": 1}])
        assert first.stop() == 0

        second = deployment.start(*arguments)
        wait_until(lambda: "Kafka is ready" in second.output(), 300, second.output)
        assert deployment.read(deployment.ids) == [{"n": 1}]
        assert second.stop(patience_s=0) == -signal.SIGKILL
        wait_until(lambda: not listens(port))
    finally:
        deployment.close()


def test_a_taken_port_is_refused(broker, tmp_path):
    with pytest.raises(UserError, match=f"Cannot listen on {broker.address}.*--port"):
        Broker(tmp_path, broker.port).start()


def test_a_directory_in_use_is_refused(broker):
    with pytest.raises(UserError, match="Another broker is using"):
        Broker(broker.directory).start()


def test_a_failed_start_quotes_kafka(tmp_path):
    with pytest.raises(UserError, match=r"num\.partitions"):
        Broker(tmp_path, properties={"num.partitions": "many"}).start()
