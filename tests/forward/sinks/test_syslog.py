import json
import socket
import threading
import time

import pytest

from stream_app.forward.sinks.base import Unavailable
from stream_app.forward.sinks.syslog import SETTLE_S
from stream_app.local.process import LOOPBACK, free_port
from tests.forward.alerts import HOSTILE, alert, send

SYSLOG = {"type": "syslog", "host": LOOPBACK, "format": "json"}


@pytest.mark.parametrize("options", [{}, {"framing": "octet"}, {"protocol": "udp"}])
async def test_rsyslog_gets_one_whole_message_for_each_alert(rsyslog, options):
    alerts = [alert(1, signature=HOSTILE), alert(2, 1, state="resolved")]
    assert await send(alerts, **SYSLOG, port=rsyslog.port, **options) == [None, None]
    first, second = rsyslog.received(at_least=2)
    assert json.loads(first["msg"])["new_signatures"] == [HOSTILE]
    assert (first["app-name"], first["msgid"], first["pri"], second["pri"]) == (
        "sitcast",
        "forecast",
        "131",
        "134",
    )


async def test_a_long_alert_is_shortened_rather_than_cut(rsyslog):
    alerts = [alert(1, signature="ü" * 9000), alert("x" * 9000), alert(3)]
    verdicts = await send(alerts, **SYSLOG | {"format": "ocsf"}, port=rsyslog.port)
    assert verdicts == [None, "it does not fit in max_bytes", None]
    findings = [json.loads(message["msg"]) for message in rsyslog.received(at_least=2)]
    assert [finding["metadata"]["uid"] for finding in findings] == ["1/0", "3/0"]
    assert findings[0]["message"].endswith("ü…")


async def test_tls_needs_both_ends_to_trust_each_other(tls_rsyslog, certificates):
    options = SYSLOG | {"port": tls_rsyslog.port, "protocol": "tls"}
    with pytest.raises(Unavailable, match="certificate is not trusted"):
        await send([alert("untrusted")], **options, cert_file=certificates.pem)
    with pytest.raises(Unavailable):
        await send([alert("anonymous")], **options, ca_file=certificates.ca)
    assert await send(
        [alert(signature=HOSTILE)], **options, ca_file=certificates.ca, cert_file=certificates.pem
    ) == [None]
    assert [json.loads(message["msg"])["id"] for message in tls_rsyslog.received(at_least=1)] == ["i/0"]


@pytest.mark.parametrize("protocol", ["tcp", "udp"])
async def test_a_closed_port_is_an_outage(protocol):
    with pytest.raises(Unavailable, match="refused"):
        await send([alert()], **SYSLOG, port=free_port(), protocol=protocol)


@pytest.mark.parametrize("protocol", ["tcp", "tls"])
@pytest.mark.parametrize("stall_s", [0, 2 * SETTLE_S])
async def test_a_receiver_that_closes_with_alerts_unread_has_not_got_them(certificates, protocol, stall_s):
    def read_a_little(server):
        link = server.accept()[0]
        with certificates.server.wrap_socket(link, server_side=True) if protocol == "tls" else link as stream:
            stream.recv(100)
            time.sleep(stall_s)

    trust = {"ca_file": certificates.ca} if protocol == "tls" else {}
    with socket.create_server((LOOPBACK, 0)) as server:
        threading.Thread(target=read_a_little, args=[server], daemon=True).start()
        with pytest.raises(Unavailable):
            await send(
                map(alert, range(40)), **SYSLOG, port=server.getsockname()[1], protocol=protocol, **trust
            )


async def test_a_frozen_receiver_has_not_got_them():
    with socket.create_server((LOOPBACK, 0)) as server, pytest.raises(Unavailable, match="in time"):
        await send([alert()], **SYSLOG, port=server.getsockname()[1], timeout="1s")


async def test_a_full_batch_of_datagrams_does_not_use_up_a_short_timeout():
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind((LOOPBACK, 0))
        options = SYSLOG | {"port": server.getsockname()[1], "protocol": "udp", "timeout": "1s"}
        assert await send(map(alert, range(500)), **options) == [None] * 500
