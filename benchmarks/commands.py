"""Times every command on a tiny input, a usual one and one ten times larger.

    python benchmarks/commands.py            all but `year`
    python benchmarks/commands.py eve year   only these groups

A command that runs until interrupted is timed up to its first useful output.
"""

import os
import random
import resource
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from math import sin, tau
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from stream_app.local.broker import Broker
from stream_app.simulate import SETTINGS_TOML, simulate
from stream_app.times import iso

START = 1_767_225_600  # 2026-01-01
DAYS = {"tiny": 0.01, "usual": 0.5, "ten times": 5}
EVE_LINES = {"tiny": 10, "usual": 400_000, "ten times": 4_000_000}
SERIES_ROWS = {"tiny": 10, "usual": 1_000, "ten times": 10_000}
YEAR_WINDOWS = 365 * 288
Argument = str | Path


def start(*arguments: Argument, **options: int) -> subprocess.Popen[bytes]:
    with Path("stderr.log").open("ab") as log:
        command = [sys.executable, "-m", "stream_app", *map(str, arguments)]
        return subprocess.Popen(command, stderr=log, **options)  # type: ignore[call-overload,no-any-return]


@contextmanager
def timed(name: str, size: str = "", items: int = 0) -> Iterator[None]:
    """Print one row. CPU time is that of the processes that ended within the block."""

    def cpu_s() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    began, cpu_before = time.perf_counter(), cpu_s()
    yield
    wall_s = time.perf_counter() - began
    amount = f"{items:,} | {items / wall_s:,.0f}" if items else "| "
    print(f"| `{name}` | {size} | {wall_s:.2f} | {cpu_s() - cpu_before:.2f} | {amount} |", flush=True)


def fail(what: object) -> None:
    sys.exit(f"{what} failed:\n{Path('stderr.log').read_text()[-2000:]}")


def run(*arguments: Argument, name: str = "", size: str = "", items: int = 0) -> None:
    with timed(name or str(arguments[0]), size, items):
        if start(*arguments, stdout=subprocess.DEVNULL).wait():
            fail(arguments)


@contextmanager
def running(*arguments: Argument) -> Iterator[Callable[[bytes], bytes]]:
    """Gives a function that waits for a line with some text in the command's output."""
    with start(*arguments, stdout=subprocess.PIPE) as process:

        def await_line(text: bytes) -> bytes:
            line = next((line for line in process.stdout or () if text in line), b"")
            if not line:
                fail(arguments)
            return line

        try:
            yield await_line
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def mixed_log(size: str) -> tuple[Path, int]:
    """Simulated firewalls and IDS in several vendors' formats, and how many lines that is."""
    lines = [f"{line.text}\n" for line in simulate(1, START, DAYS[size])]
    path = Path(f"{size}.log")
    path.write_text("".join(lines))
    return path, len(lines)


def write_eve(path: Path, lines: int, windows: int) -> None:
    """Alerts of about 400 bytes from ever-changing sources, spread evenly over `windows`."""
    rng = random.Random(0)

    def after_the_time() -> bytes:
        rule = int(rng.paretovariate(1)) % 200
        alert = {"action": "allowed", "gid": 1, "signature_id": 2_000_000 + rule, "rev": 3}
        alert |= {"signature": f"SCAN Suspicious inbound connection to service {rule}"}
        alert |= {"category": "Attempted Information Leak", "severity": 3 - rule % 3}
        fields = {"flow_id": rng.getrandbits(50), "in_iface": "eth0", "event_type": "alert"}
        fields |= {"src_ip": f"198.18.{rng.randrange(256)}.{rng.randrange(256)}"}
        fields |= {"src_port": rng.randrange(1024, 65536), "dest_ip": f"10.0.1.{rng.randrange(256)}"}
        fields |= {"dest_port": rng.choice((22, 80, 443, 3389)), "proto": "TCP"}
        return orjson.dumps(fields | {"alert": alert, "host": "ids1"})[1:]

    tails = [after_the_time() for _ in range(min(lines, 50_000))]
    with path.open("wb") as file:
        for first in range(0, lines, 10):
            stamp = iso(START + first * windows * 300 // lines)[:-1].encode()
            for tail in rng.choices(tails, k=10):
                file.write(b'{"timestamp":"%s.%06d+0000",%s\n' % (stamp, rng.getrandbits(19), tail))


def files() -> None:
    run("--help")
    for size, days in DAYS.items():
        log, lines = mixed_log(size)
        run("simulate", "--seed=1", f"--start={iso(START)}", f"--days={days}", size=size, items=lines)
        run("parse", log, size=size, items=lines)
        run("backtest", log, "--out=result", size=size, items=lines)


def eve() -> None:
    path = Path("eve.json")
    for size, lines in EVE_LINES.items():
        write_eve(path, lines, windows=max(1, lines // 10_000))
        run("backtest", path, "--out=result", name="backtest eve.json", size=size, items=lines)
    path.unlink()


def series() -> None:
    rng = random.Random(0)
    for size, rows in SERIES_ROWS.items():
        points = [f"{iso(START + i * 300)},{rng.gauss(40 + 9 * sin(tau * i / 288), 3)}" for i in range(rows)]
        Path("series.csv").write_text("\n".join(["time,value", *points]))
        run(
            "backtest", "--series=series.csv", "--out=result", name="backtest --series", size=size, items=rows
        )


def year() -> None:
    write_eve(Path("year.json"), 10 * YEAR_WINDOWS, YEAR_WINDOWS)
    Path("defaults.toml").touch()
    arguments = ("year.json", "--config=defaults.toml", "--out=result")
    run("backtest", *arguments, name="backtest year.json", size="a year of windows", items=YEAR_WINDOWS)


def train() -> None:
    for size in islice(DAYS, 1, None):  # a tiny history is refused
        log, lines = mixed_log(size)
        run("train", log, f"--out={size}.weights", size=size, items=lines)


def kafka() -> None:
    with Broker(Path("broker").resolve()) as broker:
        for size, days in DAYS.items():
            name = size.replace(" ", "-")
            settings = f'name = "{name}"\nkafka.brokers = ["{broker.address}"]\nworker.port = 0\n'
            settings += f'topics.sources = ["{name}.logs"]\nsinks.copy = {{type = "kafka", topic = "copy"}}\n'
            Path("kafka.toml").write_text(settings + SETTINGS_TOML)
            deployment(size, days, "--config=kafka.toml")


def deployment(size: str, days: float, config: str) -> None:
    log, lines = mixed_log(size)
    run("send", log, config, size=size, items=lines)
    run("backtest", "--topics", "--out=result", config, name="backtest --topics", size=size, items=lines)
    # The last windows wait for the clock to pass their grace, which is not work.
    nearly_all = f'"id":"all/{iso(START + max(0, days * 86_400 // 300 - 3) * 300)}"'.encode()
    with timed("worker, until caught up", size, lines), running("worker", config):
        while start("tail", "forecasts", "-n0", "--no-follow", config).wait():
            time.sleep(0.5)  # until the worker has created its topics
        with running("tail", "forecasts", "--json", "--from-beginning", config) as await_line:
            await_line(nearly_all)
    run("tail", "forecasts", "--no-follow", config, size=size)
    run("check", config, size=size)
    run("state", "list", config, size=size)
    run("forward", "--test", config, name="forward --test", size=size)
    with timed("dashboard, until it serves", size), running("dashboard", "--port=0", config) as await_line:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(await_line(b"http://127.0.0.1").decode().strip()).read()


def services() -> None:
    with timed("broker, until ready and stopped"), running("broker", "--port=0", "--dir=own") as await_line:
        await_line(b"ready")
    with timed("demo, until a forecast and stopped"), running("demo") as await_line:
        await_line(b"forecast")


GROUPS = {group.__name__: group for group in (files, eve, series, train, kafka, services, year)}


def main(names: list[str]) -> None:
    if not set(names) <= GROUPS.keys():
        sys.exit(f"The groups are: {', '.join(GROUPS)}")
    for variable in [name for name in os.environ if name.startswith("SITCAST_")]:
        del os.environ[variable]
    print("| command | input | wall s | CPU s | lines or windows | a second |\n" + "| --- " * 6 + "|")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("sitcast.toml").write_text(SETTINGS_TOML)
        for name in names or [name for name in GROUPS if name != "year"]:
            GROUPS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
