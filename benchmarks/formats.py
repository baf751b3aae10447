"""Lines read and counted in one second of CPU, for each format: `python benchmarks/formats.py [FORMAT...]`."""

import json
import random
import resource
import sys
import time
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from socket import inet_ntoa

from stream_app.fold.placement import Placer
from stream_app.fold.tally import Tally, check_times
from stream_app.read.reader import Reader
from stream_app.settings import Settings

SAMPLES = tomllib.loads((Path(__file__).parents[1] / "tests/read/samples.toml").read_text())
ARRIVAL = 1_772_366_400.0
BATCH_LINES = 4000
FLOW_RECORD = SAMPLES["suricata_eve"]["line"].replace('"alert"', '"flow"')


def in_syslog(line: str) -> str:
    return f"<134>Mar  1 10:00:07 sensor1 app[411]: {line}"


def in_filebeat(line: str) -> str:
    """A format that has no time of its own keeps its syslog header too."""
    is_undated = any(sample.get("undated") for sample in SAMPLES.values() if sample["line"] == line)
    envelope = {
        "@timestamp": "2026-03-01T11:00:07.250Z",
        "@metadata": {"beat": "filebeat", "type": "_doc", "version": "8.17.0"},
        "log": {"offset": 123456, "file": {"path": "/var/log/sensor.log"}},
        "message": in_syslog(line) if is_undated else line,
        "input": {"type": "filestream"},
        "host": {"name": "relay"},
        "agent": {"name": "relay", "type": "filebeat", "version": "8.17.0"},
        "ecs": {"version": "8.0.0"},
    }
    return json.dumps(envelope, separators=(",", ":"))


def batches(templates: list[str], count: int, sources: int) -> Iterator[list[bytes]]:
    """200 lines a second of event time, from `sources` addresses to 1,000 networks."""
    chance = random.Random(1)
    for first in range(0, count, BATCH_LINES):
        yield [
            chance.choice(templates)
            .replace("203.0.113.9", inet_ntoa((0x20000000 + chance.randrange(sources) * 97).to_bytes(4)))
            .replace(
                "192.0.2.10", f"10.{chance.randrange(4)}.{chance.randrange(250)}.{chance.randrange(1, 5)}"
            )
            .replace(":00:07", f":{i // 12_000 % 60:02}:{i // 200 % 60:02}")
            .replace(".000000+", f".{i % 200 * 5000:06}+")
            .encode()
            for i in range(first, first + BATCH_LINES)
        ]


def rates(settings: Settings, lines: Iterable[list[bytes]]) -> tuple[float, float]:
    """Lines a second through the reader alone, and through reader and tally."""
    reader, tally = Reader(settings), Tally(Placer(settings), settings.window_s)
    count, reading_s, total_s = 0, 0.0, 0.0
    for batch in lines:
        start = time.process_time()
        reading = reader.read(batch, ARRIVAL)
        reading_s += time.process_time() - start
        tally.add(reading.events, check_times(reading.events, ARRIVAL)[0])
        if count % (15 * BATCH_LINES) == 0:
            tally.drain()
        if reading.rejected or not len(reading.events):
            sys.exit(f"The benchmark's lines were not read: {reading.rejected[:1]}")
        del reading
        total_s += time.process_time() - start
        count += len(batch)
    return count / reading_s, count / total_s


def zoned(networks: int) -> Settings:
    """Twenty zones."""
    cidrs = [f"10.{i // 250}.{i % 250}.0/24" for i in range(networks)]
    return Settings.model_validate({"zones": {f"zone{i}": {"networks": cidrs[i::20]} for i in range(20)}})


def main(names: list[str]) -> None:
    wrappings: dict[str, Callable[[str], str]] = {"bare": str, "syslog": in_syslog, "Filebeat": in_filebeat}
    print(f"{'format':<14}" + "".join(f"{name:>11}" for name in wrappings))
    for name in names or SAMPLES:
        lines = [wrap(SAMPLES[name]["line"]) for wrap in wrappings.values()]
        found = [rates(zoned(20), batches([line], 40_000, 5000))[1] for line in lines]
        print(f"{name:<14}" + "".join(f"{round(rate, -3):>11,.0f}" for rate in found), flush=True)
    eve, native = SAMPLES["suricata_eve"]["line"], SAMPLES["native"]["line"]
    cases = {
        "EVE": ([eve], 20, 200_000, 5000),
        "EVE, nine in ten not alerts": ([eve, *[FLOW_RECORD] * 9], 20, 200_000, 5000),
        "EVE, one in twenty iptables": (
            [*[eve] * 19, in_syslog(SAMPLES["iptables"]["line"])],
            20,
            200_000,
            5000,
        ),
        "native": ([native], 20, 200_000, 5000),
        "native with a further field": ([native.replace("{", '{"id":7,')], 20, 100_000, 5000),
    }
    if not names:
        cases["EVE, 1,000 networks, 2 million sources"] = ([eve], 1000, 2_200_000, 16_000_000)
        cases["native, 1,000 networks, 2 million sources"] = ([native], 1000, 2_200_000, 16_000_000)
    print(f"\n{'case':<44}{'reading':>11}{'with tally':>11}")
    for case, (templates, networks, count, sources) in cases.items():
        found_rates = rates(zoned(networks), batches(templates, count, sources))
        print(f"{case:<44}" + "".join(f"{round(rate, -3):>11,.0f}" for rate in found_rates), flush=True)
    print(f"\npeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
