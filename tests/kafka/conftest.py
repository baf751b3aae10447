from contextlib import closing

import pytest

from tests.support import Deployment
from tests.support.security import SecuredBroker


@pytest.fixture(scope="session")
def secured(tmp_path_factory):
    broker = SecuredBroker(tmp_path_factory.mktemp("secured"))
    broker.start()
    yield broker
    broker.kill()


@pytest.fixture
def guarded(secured, tmp_path):
    """A deployment on the secured broker, through its administrator's open port until configured."""
    with closing(Deployment(secured.address, tmp_path)) as deployment:
        yield deployment
