import os
import time

import pytest

from stream_app.errors import UserError
from stream_app.kafka import send
from stream_app.kafka.send import topic_for
from stream_app.local.broker import Broker
from stream_app.read.reader import Reader
from stream_app.settings import Settings
from tests.read.helpers import HEADER, epoch, outcomes, read_all, sample


@pytest.mark.parametrize(
    ("sources", "expected"),
    [(["ids", "firewall"], ["firewall", "ids"]), (["logs", "net.suricata"], ["logs", "net.suricata"])],
)
def test_topics_are_chosen_by_name(sources, expected):
    assert [topic_for("firewall", sources), topic_for("ids", sources)] == expected


def test_workers_read_from_the_topics_what_a_backtest_reads_from_the_files(deployment, tmp_path):
    alerts = [sample("suricata_eve", ":00:07", f":{minute:02}:07") for minute in reversed(range(60))]
    contents = {
        "eve.json": "\n".join(
            [*alerts, "", "nonsense", "x" * 2_000_000, sample("suricata_eve", ':"alert"', ':"dns"')]
        ),
        "rows.csv": "Title\ntime;kind;zone;count\n01.03.2026 10:30:00;firewall;dmz;3\nnever;ids;;\n",
        "old.log": HEADER + sample("iptables"),
    }
    paths = [tmp_path / name for name in contents]
    for path in paths:
        path.write_text(contents[path.name])
    os.utime(paths[2], (0, epoch("2021-03-02T00:00:00Z")))
    started = time.time()

    done = deployment.run("send", *paths)

    assert done.returncode == 0, done.stderr
    assert "Sent 66 records" in done.stdout
    assert "3 cannot be read" in done.stdout
    ids, firewall = deployment.records(deployment.ids), deployment.records(deployment.firewall)
    reader = Reader(deployment.settings)
    live = outcomes(reader.read([record.value for record in ids + firewall], time.time())).values()
    expected = [result for path in paths for result in read_all(path).values() if isinstance(result, dict)]
    events = [result for result in live if isinstance(result, dict)]
    assert sorted(events, key=lambda e: e["time"]) == sorted(expected, key=lambda e: e["time"])
    assert len(live) - len(events) == 3
    assert {line.encode() for line in alerts} <= {record.value for record in ids}
    assert len(firewall) == 3
    assert all(record.timestamp / 1000 > started - 1 for record in ids)
    partitions = {record.partition for record in ids}
    assert len(partitions) == deployment.settings.topics.partitions
    for partition in partitions:
        own = reader.read(
            [record.value for record in ids if record.partition == partition], time.time()
        ).events
        assert own.time.tolist() == sorted(own.time)


def test_nothing_is_sent_if_a_file_cannot_be_read(deployment, tmp_path):
    (tmp_path / "good").write_text(sample("suricata_eve"))
    (tmp_path / "bad").write_text("time\n01/02/2026\n")
    done = deployment.run("send", tmp_path / "good", tmp_path / "bad")
    assert (done.returncode, deployment.records(deployment.ids)) == (2, [])


def test_a_topic_that_no_worker_reads_is_refused(deployment):
    done = deployment.run("send", "-", "--topic", "typo", input="")
    assert done.returncode == 2
    assert "topics.sources" in done.stderr


async def test_a_broker_that_dies_midway_ends_the_sending_with_a_message(tmp_path, monkeypatch):
    path, publish = tmp_path / "events.json", send._publish
    path.write_text('{"time": 1772359200}')
    with Broker(tmp_path / "broker") as broker:

        async def publish_too_late(client, records, partitions, sent):
            await client.send_and_wait("ids", b"{}")
            broker.kill()
            await publish(client, records, partitions, sent)

        monkeypatch.setattr(send, "_publish", publish_too_late)
        monkeypatch.setattr(send, "PATIENCE_S", 1)
        with pytest.raises(UserError, match="stopped accepting records after 0"):
            await send.send_files([path], Settings(kafka={"brokers": [broker.address]}))
