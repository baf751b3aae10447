"""The protocol's own code, driven through a random schedule of faults with no Kafka and no real clock."""

import random
from collections import Counter, defaultdict
from functools import partial
from types import SimpleNamespace
from zlib import crc32

import msgspec
import numpy as np

from stream_app.engine import SENSORS_KEY, Closed
from stream_app.fold.placement import Placer
from stream_app.read.event import Event, Events, Reading, Rejection
from stream_app.read.vocabulary import Vocabularies
from stream_app.records import RejectedRecord
from stream_app.seal.bookmark import Bookmark
from stream_app.seal.pace import Pace
from stream_app.seal.reports import Source
from stream_app.seal.segment import Records
from stream_app.seal.shard import Shard
from stream_app.seal.source import Layout, SourceFold
from stream_app.settings import Settings

SETTINGS = Settings(window="5s", grace="2s")
PACE = Pace.of(SETTINGS)
PLACER = Placer(SETTINGS)
START = 1_800_000_000.0
SOURCES, SHARDS = 3, 2
INPUT_S, SETTLING_S = 24, 20
FAST_S = 40
_EVENT = msgspec.json.Decoder(Event)
_HEALTHY = SimpleNamespace(relative_error=None)


def read(values, _stamps):
    lines = [line for line, value in enumerate(values) if value]
    junk = [Rejection(line, "empty", "empty") for line, value in enumerate(values) if not value]
    return Reading(Events.of(lines, [_EVENT.decode(values[line]) for line in lines], Vocabularies()), 0, junk)


class HashingEngine:
    """Stands in for the model with a state that depends on every window and their order."""

    def __init__(self):
        self.states = {}

    def close(self, window, totals, historic):
        records = []
        for zone in self.states.keys() - {SENSORS_KEY} | totals.zones.keys():
            last, state = self.states.get(zone, (window - 1, 0))
            if last < window:
                own = totals.zones.get(zone)
                events, late = (own.events, own.late) if own else (0, 0)
                self.states[zone] = window, crc32(f"{state} {window} {events} {late} {historic}".encode())
                value = events, self.states[zone][1]
                records.append(SimpleNamespace(zone=zone, window=window, value=value, model=_HEALTHY))
        self.states[SENSORS_KEY] = max(self.states.get(SENSORS_KEY, (window, 0)), (window, 0))
        return Closed(records, [], [])

    def keys(self):
        return list(self.states)

    def last_window(self, key):
        return self.states[key][0]

    def dump(self, key):
        return msgspec.json.encode(self.states[key])

    def restore(self, key, stored):
        self.states[key] = tuple(msgspec.json.decode(stored))


class Schedule:
    """`kind` is live, slow (one sensor's events come late), replay, or backlog (written before the start)."""

    def __init__(self, seed, kind):
        self.random, self.kind, self.clock = random.Random(seed), kind, START
        self.has_fast_sensor = self.random.random() < 0.5
        self.activity = [self.random.choice([0, 0.1, 0.9]) for _ in range(SOURCES - 1)] + [0.9]
        if kind == "replay" and self.has_fast_sensor:  # a stated limit: such a partition must not pause
            self.activity = [0.9 if activity else 0 for activity in self.activity]
        self.fault_rate = self.random.choice([0, 0.03, 0.1])
        self.logs = [[] for _ in range(SOURCES)]
        self.totals = [[] for _ in range(SHARDS)]
        self.tables = [{} for _ in range(SHARDS)]
        self.bookmarks = [Bookmark(epoch=int(START * 1000), window_s=5, offset=0)] * SOURCES
        self.layout = Layout(PACE, read, PLACER, SHARDS, {"events": SOURCES})
        self.folds, self.shards = [None] * SOURCES, [None] * SHARDS
        self.down_until = defaultdict(float)
        self.stale_writes = []
        self.sent, self.junk = Counter(), 0
        self.forecasts, self.rejected = defaultdict(set), defaultdict(set)

    def run(self):
        if self.kind == "backlog":
            for second in range(-2 * INPUT_S, 0, 2):
                self._produce(START + second, START + second)
        for second in range(INPUT_S + SETTLING_S):
            self.clock, is_settling = START + second, second >= INPUT_S
            if self.kind == "replay" and not is_settling:
                self._produce(START - 86400 + 4 * second, self.clock)
            elif not is_settling:
                self._produce(self.clock, self.clock)
            self._work(0 if is_settling else self.fault_rate)
        for _ in range(3):
            self.clock += FAST_S / 2
            self._work(0)
        return self

    def _produce(self, now, appended_at):
        for partition, log in enumerate(self.logs):
            sensors = [("honest", -self.random.uniform(0, 1))] * self.random.randint(1, 2)
            sensors += [("fast", FAST_S)] * self.has_fast_sensor + [("slow", -30)] * (self.kind == "slow")
            # In a replay only the other sensors' events can expose a fast one, so they must share its partition.
            is_replay = self.kind == "replay"
            if is_replay and self.random.random() >= self.activity[partition]:
                continue
            for sensor, skew_s in sensors:
                if is_replay or self.random.random() < self.activity[partition]:
                    event = Event(now + skew_s, 12, sensor=sensor, zone=self.random.choice("abcde"))
                    event.count = self.random.randint(1, 3)
                    log.append((msgspec.json.encode(event), max(event.time, appended_at)))
                    self.sent[event.zone, int(event.time // 5)] += event.count
            if self.random.random() < 0.03:
                log.append((None, appended_at))
                self.junk += 1

    def _work(self, fault_rate):
        jobs = [partial(self._fold, i) for i in range(SOURCES)] + [
            partial(self._shard, i) for i in range(SHARDS)
        ]
        self.random.shuffle(jobs)
        for job in jobs:
            if self.clock >= self.down_until[job.func, job.args] and not job(fault_rate):
                self.down_until[job.func, job.args] = self.clock + self.random.choice([0, 1, 3, 9])
        for writes in self.stale_writes:
            if writes and self.random.random() < 0.3:
                writes.pop(0)()

    def _attempt(self, steps, fault_rate, fenced=()):
        """Run the steps; or crash among them, perhaps leaving a stalled owner that finishes some later."""
        if self.random.random() >= fault_rate:
            for step in steps:
                step()
            return True
        done = self.random.randint(0, len(steps))
        for step in steps[:done]:
            step()
        stalled = []
        for step in steps[done:] if self.random.random() < 0.5 else ():
            if step in fenced:
                break
            stalled.append(step)
        self.stale_writes.append(stalled)
        return False

    def _fold(self, number, fault_rate):
        fold = self.folds[number] or SourceFold(Source("events", number), self.bookmarks[number], self.layout)
        log, self.folds[number] = self.logs[number], None
        is_short = self.kind != "replay" and fault_rate and self.random.random() < 0.3
        end = self.random.randint(fold.position, len(log)) if is_short else len(log)
        values, stamps = zip(*log[fold.position : end], strict=True) if end > fold.position else ((), ())
        records = Records(list(values), np.arange(fold.position, end), np.array(stamps))
        shard = self.random.choice(self.shards)
        outlook = shard.closer.outlook if shard else None
        steps, commits = [], []
        for cut in fold.advance(records, end, self.clock if end == len(log) else None, self.clock, outlook):
            intent, done = (partial(self.bookmarks.__setitem__, number, b) for b in (cut.intent, cut.done))
            sends = [partial(self._publish, cut.segment.rejected)]
            sends += [partial(self._append, shard, chunk) for shard, chunk in cut.reports]
            steps += sends if cut.is_empty else [intent, *sends, done]
            commits += [intent, done]
        if not self._attempt(steps, fault_rate * (3 if steps else 0.5), fenced=commits):
            return False
        self.folds[number] = fold
        return True

    def _shard(self, number, fault_rate):
        table, log = self.tables[number], self.totals[number]
        shard = self.shards[number] or Shard(number, SHARDS, SETTINGS, HashingEngine(), dict(table))
        self.shards[number], steps = None, []
        for offset in range(shard.position, len(log)):
            for records in shard.apply(offset, *log[offset]):
                steps.append(partial(self._publish, records))
                if self.random.random() < 0.3:
                    changes = shard.checkpoint(self.clock, limit=self.random.randint(1, 4))
                    steps += [partial(table.__setitem__, *change) for change in changes]
        if not self._attempt(steps, 2 * fault_rate):
            return False
        self.shards[number] = shard
        return True

    def _append(self, shard, chunk):
        self.totals[shard].append((chunk, self.clock))

    def _publish(self, records):
        for record in records:
            if isinstance(record, RejectedRecord):
                self.rejected[record.id].add((record.cause, record.sensor, record.count))
            else:
                self.forecasts[record.zone, record.window].add(record.value)
