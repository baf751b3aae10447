import os
from contextlib import closing

import hypothesis
import pytest

from stream_app.local.broker import Broker
from tests.support import Deployment

hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("repeatable")

# The developer's own settings must not reach the tests.
for variable in [name for name in os.environ if name.startswith("SITCAST_")]:
    del os.environ[variable]


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """Real Apache Kafka, shared by all tests. A test that stops a broker starts its own."""
    broker = Broker(tmp_path_factory.mktemp("broker"))
    broker.start()
    yield broker
    broker.kill()


@pytest.fixture
def deployment(broker, tmp_path):
    """Settings with a name and topics of their own on the shared broker; no topic exists yet."""
    with closing(Deployment(broker.address, tmp_path)) as deployment:
        yield deployment
