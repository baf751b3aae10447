"""Generates the series on which the starting weights are trained. No real data goes in.

A series is the sum of a background and some other sources of events (scheduled jobs, bursts, sessions),
counted with noise and then put on a scale: logarithmic, plain, or bounded like the situation value.
"""

import math

import numpy as np

from models.sources import Sources
from stream_app.forecast.arrays import Floats


class Generator(Sources):
    """Draws whole series for one stretch of windows."""

    def series(self) -> Floats:
        kinds = [self.log_counts, self.situation, self.plain_counts, self.measurement]
        values = kinds[self.random.choice(len(kinds), p=[0.72, 0.14, 0.04, 0.1])]()
        if self.chance(0.08):
            values[self.episodes(self.spread(50, 600), self.spread(1, 40))] = np.nan
        return values

    def log_counts(self) -> Floats:
        return np.log1p(self.counts())

    def plain_counts(self) -> Floats:
        return np.asarray(self.counts() ** self.random.choice([0.5, 1.0]))

    def situation(self) -> Floats:
        """Tiers of severity, each saturating, with campaigns that climb towards the top."""
        calm = np.ones(self.length)
        for cap, usual in (
            (0.4, self.spread(3, 3000)),
            (0.65, self.spread(0.02, 8)),
            (0.9, self.spread(0.001, 0.1)),
        ):
            if cap == 0.4 or self.chance(0.6):
                counts = self.counts(usual) if cap < 0.9 else self.random.poisson(usual, self.length)
                calm *= 1 - cap * (1 - np.exp(-np.log1p(counts) / self.random.uniform(2, 6)))
        climb = self.ramps(self.spread(120, 700)) if self.chance(0.8) else np.zeros(self.length)
        if self.chance(0.5):
            calm *= 1 - np.clip(climb * (1 + self.spread(0.01, 0.1) * self.noise()), 0, 0.99)
        else:
            for cap, onset in (
                (0.4, 0),
                (0.65, self.random.uniform(0.1, 0.3)),
                (0.9, self.random.uniform(0.3, 0.6)),
            ):
                counts = self.random.poisson(
                    np.expm1(self.random.uniform(4, 9) * np.maximum(climb - onset, 0))
                )
                calm *= 1 - cap * (1 - np.exp(-np.log1p(counts) / self.random.uniform(2, 4)))
        return np.round(100 * (1 - calm), 1)

    def measurement(self) -> Floats:
        """Not a count: cycles, drift and noise on any scale, either way up."""
        values = self.log_rate()
        if self.chance(0.5):
            period = self.period()
            for harmonic in range(1, self.random.integers(2, 5)):
                values += (
                    self.spread(0.05, 1.5)
                    / harmonic
                    * np.sin(2 * np.pi * (harmonic * self.index / period + self.random.random()))
                )
        if self.chance(0.3):
            values += self.index * self.random.normal() * self.spread(0.0005, 0.05)
        if self.chance(0.3):
            values += self.spread(0.1, 2) * np.resize(
                self.random.normal(size=round(self.period())), self.length
            )
        return np.asarray(values * self.random.choice([1, 1, -1]))

    def counts(self, usual: float | None = None) -> Floats:
        usual = usual or (self.spread(0.02, 30) if self.chance(0.5) else self.spread(5, 1e6))
        counts = self.regime(usual)
        while self.chance(0.22):
            change = self.random.integers(self.length)
            end = change + round(self.spread(30, 3000))
            counts[change:end] = self.regime(usual * math.exp(self.random.normal()))[change:end]
        if self.chance(0.12):
            counts = self.delayed(counts)
        if self.chance(0.25):
            down = self.episodes(self.spread(30, 1500), self.spread(0.3, 40))
            counts[down] = np.round(counts[down] * self.random.choice([0, self.spread(0.01, 0.5)]))
        return counts

    def regime(self, usual: float) -> Floats:
        counts = self.count(usual * np.exp(np.clip(self.log_rate(), -12, 9)))
        size = max(usual, 0.7)
        if self.chance(0.12):
            counts += round(size * self.spread(0.3, 20))  # a heartbeat
        for likelihood in (0.4, 0.2, 0.08):
            if self.chance(likelihood):
                counts += self.job(size * self.spread(0.2, 40) * self.random.choice([1, 1, 0.2]))
        for likelihood in (0.6, 0.25):
            if self.chance(likelihood):
                counts += self.count(self.bursts(size))
        if self.chance(0.25):
            counts += self.count(size * self.spread(1, 100) * self.sessions())
        if self.chance(0.13):
            counts += self.count(size * self.spread(2, 200) * self.playbook())
        if self.chance(0.06):
            counts += self.count(
                size * np.expm1(self.random.uniform(1, 6) * self.ramps(self.spread(150, 1000)))
            )
        return counts
