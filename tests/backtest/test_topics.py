from datetime import datetime

from stream_app.backtest.run import Backtest
from stream_app.kafka.client import admin
from tests.backtest.inputs import attack, read, write
from tests.support.deployment import finish


def test_a_range_of_the_topics_equals_the_same_events_in_a_file(deployment, tmp_path):
    settings, events = deployment.settings, attack()

    async def groups_and_topics():
        async with admin(settings) as client:
            names = [group[0] for group in await client.list_consumer_groups()] + await client.list_topics()
            return {name for name in names if deployment.name in name}

    # Stamped on sending, years after the events, so only their own times can select them.
    deployment.produce(deployment.ids, events[::2])
    deployment.produce(deployment.firewall, [*events[1::2], "unreadable, and stamped outside the range"])
    wanted = [event for event in events if "2024-01-01T01:00" <= event["time"] < "2024-01-01T04:00"]
    Backtest(settings, tmp_path / "file").of_files(write(tmp_path / "log.json", wanted))

    since, until = datetime(2024, 1, 1, 1, 0, 10), datetime(2024, 1, 1, 3, 59, 50)
    summary = Backtest(settings, tmp_path / "topics").of_topics(since, until)

    assert (summary.accounting.lines, summary.accounting.counted) == (len(wanted), len(wanted))
    for name in ("forecasts.jsonl", "alerts.jsonl"):
        assert read(tmp_path / "topics" / name) == read(tmp_path / "file" / name) != []
    assert finish(groups_and_topics()) == {deployment.ids, deployment.firewall}


def test_unreadable_records_are_reported_with_their_offsets(deployment, tmp_path):
    deployment.create_topics()
    deployment.produce(deployment.ids, [b"\xff\x00", None], key="k")

    ran = deployment.run("backtest", "--topics", "--since", "1h", "--out", tmp_path / "out")

    assert ran.returncode == 2
    assert "2 of 2 lines were rejected" in ran.stderr
    assert f"{deployment.ids} partition 0 offset 0" in ran.stderr
