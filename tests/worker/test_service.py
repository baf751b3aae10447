import json
import random
from collections import Counter

from stream_app.kafka.client import producer
from stream_app.stored import pack
from tests.support import wait_until
from tests.worker.live import PAST, eve, forecasts_through, get, seconds, start_worker

ZONES = '[zones.dmz]\nnetworks = ["192.0.2.0/25"]\n[zones.office]\nnetworks = ["192.0.2.128/25"]\n'


def history(windows, window_s, seed=1):
    """EVE lines in time order, whose last is one second before the end of the last window."""
    chance = random.Random(seed)
    times = sorted(chance.uniform(0, windows * window_s - 1) for _ in range(windows * 20))
    return [
        eve(
            PAST + at,
            f"192.0.2.{chance.choice([5, 200])}",
            f"198.51.100.{chance.randrange(9)}",
            chance.randint(1, 3),
        )
        for at in [0, *times, windows * window_s - 1]
    ]


def backtest(deployment, lines):
    path, out = deployment.directory / "eve.json", deployment.directory / "out"
    path.write_text("\n".join(lines))
    assert deployment.run("backtest", path, "--out", out).returncode == 0
    return {r["id"]: r for r in map(json.loads, (out / "forecasts.jsonl").read_text().splitlines())}


def assert_matches(live, expected):
    assert max(Counter(record["id"] for record in live).values()) == 1
    live = {record["id"]: record for record in live}
    for name, record in expected.items():
        assert {**live[name], "forecast": 0, "model": 0} == {**record, "forecast": 0, "model": 0}
        for got, step in zip(live[name]["forecast"], record["forecast"], strict=True):
            assert all(abs(got[part] - step[part]) <= 0.01 for part in ("p10", "p50", "p90"))


def test_a_sent_file_gives_every_window_as_a_backtest_does_though_a_source_stays_empty(deployment):
    deployment.configure(ZONES, window="1m", grace="1s", worker__quiet_after="2s")
    worker, lines = start_worker(deployment), history(30, 60)
    expected = backtest(deployment, lines)
    assert deployment.run("send", deployment.directory / "eve.json").returncode == 0

    live = forecasts_through(deployment, PAST + 30 * 60)

    assert sum(record["events"] for record in live if record["zone"] == "all") == len(lines)
    assert_matches(live, expected)
    assert not deployment.records(deployment.firewall)
    assert all(record["historic"] for record in deployment.read(deployment.settings.alerts_topic))
    assert f'sitcast_events_total{{outcome="counted"}} {len(lines)}.0' in get(worker, "/metrics")[1]
    assert (get(worker, "/ready")[0], get(worker, "/live")[0]) == (200, 200)


def test_a_restarted_worker_keeps_its_model_and_counts_nothing_twice(deployment):
    deployment.configure(ZONES, window="1h", grace="1s", worker__quiet_after="2s")
    lines = history(20, 3600)
    half = next(
        i for i, line in enumerate(lines) if seconds(json.loads(line)["timestamp"]) > PAST + 10.2 * 3600
    )
    worker = start_worker(deployment)
    deployment.produce(deployment.ids, lines[:half])
    forecasts_through(deployment, PAST + 10 * 3600)
    assert worker.stop() == 0

    deployment.produce(deployment.ids, lines[half:])
    start_worker(deployment)

    assert_matches(forecasts_through(deployment, PAST + 20 * 3600), backtest(deployment, lines))


def test_any_codec_is_read_and_bad_records_are_rejected_with_their_origin(deployment):
    deployment.configure(window="1m", grace="1s", worker__quiet_after="2s")
    bad = [b'{"time": ', bytes(range(256)), b"", None, b"x" * 900_000, eve(0), eve(PAST + 10**9), b"[" * 5000]
    deployment.produce(deployment.firewall, bad)
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        deployment.produce(deployment.ids, [eve(PAST + 59)] * 50, compression_type=codec)
    start_worker(deployment)

    assert forecasts_through(deployment, PAST + 60)[0]["events"] == 200
    deployment.produce(deployment.firewall, [eve(PAST + 1)])
    rejected = wait_until(
        lambda: (r := deployment.read(deployment.settings.rejected_topic))[len(bad) :] and r
    )

    assert [(r["topic"], r["offset"]) for r in rejected] == [
        (deployment.firewall, i) for i in range(len(bad) + 1)
    ]
    assert all(record["reason"] for record in rejected)
    assert [rejected[i]["cause"] for i in (4, 5, 6, 8)] == ["oversized", "time", "time", "late"]


def test_an_operator_can_inspect_reset_and_discard_state_and_a_bad_checkpoint_is_never_overwritten(
    deployment,
):
    deployment.configure(window="1h", grace="1s", worker__quiet_after="2s")
    state, lines = deployment.settings.state_topic, history(61, 3600)
    worker = start_worker(deployment)
    deployment.produce(deployment.ids, lines[:-40])
    before = forecasts_through(deployment, PAST + 57 * 3600)
    wait_until(lambda: "zone/default" in deployment.run("state", "list").stdout)
    assert deployment.run("state", "reset", "default").returncode == 0
    deployment.produce(deployment.ids, lines[-40:])
    after = forecasts_through(deployment, PAST + 61 * 3600)
    assert (before[-1]["model"]["warming_up"], after[-1]["model"]["warming_up"]) == (False, True)
    worker.stop()
    shown = json.loads(deployment.run("state", "show", "default").stdout)
    assert shown["values"][-1] == after[-1]["situation"]

    deployment.configure(window="2h")
    refused = deployment.run("worker")
    assert (refused.returncode, 'window = "1h"' in refused.stderr) == (2, True)

    deployment.configure(window="1h")
    future = b"\x63" + pack("from a later release")[1:]
    deployment.produce(state, [future], partition=shown["shard"], key="zone/default")
    refused = deployment.run("worker")
    assert (refused.returncode, "Traceback" in refused.stderr) == (2, False)
    assert "'zone/default': it has format version 99" in refused.stderr
    assert [r.value for r in deployment.records(state) if r.key == b"zone/default"][-1] == future
    assert deployment.run("state", "discard", "zone/default", "--yes").returncode == 0
    worker = start_worker(deployment)
    wait_until(lambda: worker.output().count("Took over a shard") == 4)


async def test_an_aborted_transaction_at_the_end_of_a_partition_holds_nothing_open(deployment):
    deployment.configure(window="1m", grace="1s", worker__quiet_after="2s")
    start_worker(deployment)
    deployment.produce(deployment.ids, [eve(PAST - 30), eve(PAST + 55)])
    forecasts_through(deployment, PAST)
    async with producer(deployment.settings, transactional_id=deployment.name) as client:
        await client.begin_transaction()
        await client.send_and_wait(deployment.ids, eve(PAST + 56).encode(), partition=0)
        await client.abort_transaction()

    assert [record["events"] for record in forecasts_through(deployment, PAST + 60)] == [1, 1]


def test_start_latest_skips_what_the_topics_already_hold(deployment):
    deployment.configure(window="1m", grace="1s", worker__quiet_after="2s", kafka__start="latest")
    deployment.produce(deployment.ids, [eve(PAST + 59)] * 7)
    start_worker(deployment)
    wait_until(lambda: len(deployment.records(deployment.settings.totals_topic)) >= 8 * 4)
    deployment.produce(deployment.ids, [eve(PAST + 59)] * 2)

    assert forecasts_through(deployment, PAST + 60)[0]["events"] == 2


def test_an_unreachable_broker_is_named(deployment, unused_tcp_port):
    deployment.configure(kafka__brokers=f"127.0.0.1:{unused_tcp_port}")
    done = deployment.run("worker")
    assert (done.returncode, f"127.0.0.1:{unused_tcp_port}" in done.stderr) == (2, True)
    assert "Traceback" not in done.stderr
