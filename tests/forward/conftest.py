import ssl
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import trustme

from stream_app.local.process import LOOPBACK
from tests.forward.receivers import Alertmanager, Rsyslog, StandIn


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """An authority, and one certificate for loopback that serves both ends."""
    folder = tmp_path_factory.mktemp("certificates")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert(LOOPBACK).private_key_and_cert_chain_pem.write_to_path(folder / "both.pem")
    server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.load_cert_chain(folder / "both.pem")
    return SimpleNamespace(ca=folder / "ca.pem", pem=folder / "both.pem", server=server)


@pytest.fixture
def stand_in():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(closing(StandIn(*arguments, **options)))


@pytest.fixture
def rsyslog(tmp_path):
    server = Rsyslog(tmp_path).start()
    yield server
    server.stop()


@pytest.fixture
def tls_rsyslog(tmp_path, certificates):
    server = Rsyslog(tmp_path, certificates).start()
    yield server
    server.stop()


@pytest.fixture
def alertmanager(tmp_path):
    server = Alertmanager(tmp_path).start()
    yield server
    server.stop()
