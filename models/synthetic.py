"""Generates the series on which the starting weights are trained. No real data goes in.

A series is the sum of a background and some other sources of events (scheduled jobs, bursts, sessions),
counted with noise and then put on a scale: logarithmic, plain, or bounded like the situation value.
"""

import math

import numpy as np

from stream_app.forecast.arrays import Floats
from stream_app.forecast.calendar import DAY_S

CLOCK_PERIODS_S = (
    120,
    180,
    300,
    600,
    900,
    1200,
    1800,
    3600,
    3600,
    3600,
    7200,
    10800,
    14400,
    21600,
    43200,
    DAY_S,
    DAY_S,
)


class Generator:
    """Draws series for one stretch of windows."""

    def __init__(self, random: np.random.Generator, start: float, window_s: int, length: int) -> None:
        self.random, self.window_s, self.length = random, window_s, length
        self.index = np.arange(length)
        self.days = (start + self.index * window_s) / DAY_S

    def series(self) -> Floats:
        kind = self.random.choice(
            [self.log_counts, self.situation, self.plain_counts, self.measurement], p=[0.72, 0.14, 0.04, 0.1]
        )
        values: Floats = kind()
        if self.chance(0.08):
            values[self.episodes(self.spread(50, 600), self.spread(1, 40))] = np.nan
        return values

    # Scales

    def log_counts(self) -> Floats:
        return np.log1p(self.counts())

    def plain_counts(self) -> Floats:
        return self.counts() ** self.random.choice([0.5, 1.0])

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
        return values * self.random.choice([1, 1, -1])

    # Sources of events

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

    def count(self, rate: Floats) -> Floats:
        rate = np.minimum(rate, 1e12)
        if self.chance(0.4):
            shape = self.spread(0.5, 50)
            rate = rate * self.random.gamma(shape, 1 / shape, self.length)
        clump = self.random.choice([1, 1, 1, 1, 1, 2, 3])
        return (self.random.poisson(rate / clump) * clump).astype(float)

    def log_rate(self) -> Floats:
        size = self.spread(0.04, 0.8)
        total = size * self.spread(0.15, 1.2) * self.noise()
        for likelihood, shortest, longest in ((0.55, 0.5, 5), (0.55, 4, 50), (0.6, 40, 1500)):
            if self.chance(likelihood):
                total += size * self.spread(0.15, 1.5) * self.wander(self.spread(shortest, longest))
        if self.chance(0.3):
            total *= np.exp(self.random.uniform(0.1, 0.6) * self.wander(self.spread(10, 300)))
        if self.chance(0.6):
            daily = (
                self.office_hours() * self.spread(1.5, 10)
                if self.chance(0.45)
                else self.daily_wave() * self.spread(0.15, 3)
            )
            total += size * daily
        if self.chance(0.2):
            total += (
                size * self.spread(0.1, 1.5) * np.resize(self.noise()[: round(self.period())], self.length)
            )
        if self.chance(0.3):
            stretch = np.cumsum(self.random.random(self.length) < 1 / self.spread(30, 800))
            total += size * self.spread(0.5, 4) * self.noise()[stretch]
        return total

    def daily_wave(self) -> Floats:
        wave = np.zeros(self.length)
        decay = self.random.uniform(0.7, 2.5)
        for harmonic in range(1, 7):
            wave += (
                self.random.rayleigh()
                / harmonic**decay
                * np.cos(2 * np.pi * (harmonic * self.days + self.random.random()))
            )
        wave *= 1 + self.random.uniform(0, 0.35) * self.wander(DAY_S / self.window_s)
        return wave - self.chance(0.4) * self.random.uniform(0.2, 1.5) * self.weekend(self.days)

    def office_hours(self) -> Floats:
        local = self.days + (self.random.normal(0, 0.06) if self.chance(0.6) else self.random.random())
        day, hour = (local - local[0] // 1).astype(int), local % 1 * 24
        jitter = self.spread(0.05, 1.2)
        opens, closes = (
            self.random.uniform(*usual) + self.random.normal(0, jitter, day[-1] + 1)[day]
            for usual in ((5, 9), (16, 21))
        )
        rise, fall = self.spread(0.05, 1.5), self.spread(0.1, 2.5)
        busy = (1 + np.tanh((hour - opens) / rise)) * (1 + np.tanh((closes - hour) / fall)) / 4
        busy *= 1 + self.random.normal(0, self.spread(0.03, 0.25), day[-1] + 1)[day]
        return busy * (1 - self.chance(0.55) * self.random.uniform(0.4, 1) * self.weekend(local)) - 0.5

    def job(self, size: float) -> Floats:
        """A scheduled task or scanner, perhaps with several parts, jitter, drift and missed runs."""
        period = self.period()
        runs = int(self.length / period) + 2
        starts = (np.arange(runs) - self.random.random()) * period
        if self.chance(0.2):
            starts += np.cumsum(self.random.normal(0, self.spread(0.003, 0.15) * period, runs))
        if self.chance(0.35):
            starts += self.random.normal(0, self.spread(0.05, 1), runs)
        happens = self.random.random(runs) > self.chance(0.3) * self.spread(0.02, 0.5)
        events = np.zeros(self.length)
        variation = self.spread(0.01, 0.6)
        for part in range(self.random.choice([1, 1, 1, 2, 2, 3, 5])):
            delay = part and self.random.uniform(0, period * self.random.choice([0.25, 1]))
            sizes = (
                size * happens * np.exp(self.random.normal(0, variation, runs) + self.random.normal(0, 0.5))
            )
            events += np.histogram(starts + delay, self.length, (0, self.length), weights=sizes)[0]
        if self.chance(0.35):
            lasts = self.spread(1, max(period / 3, 1.5))
            events = self.echo(
                events, np.exp(-self.index / lasts) if self.chance(0.5) else 1.0 * (self.index < lasts)
            )
        if self.chance(0.25):
            events *= self.episodes(self.spread(100, 1000), self.spread(100, 1500))
        events = np.maximum(events, 0)
        return np.round(events) if self.chance(0.5) else self.random.poisson(events).astype(float)

    def bursts(self, size: float) -> Floats:
        """Spikes, plateaus, decays and flickering spells, which may cluster or recur."""
        gap = self.spread(6, 600)
        if self.chance(0.15):
            starts = np.cumsum(max(gap, 30) * self.random.normal(1, self.spread(0.02, 0.3), self.length))
            starts = starts[(starts > 0) & (starts < self.length)].astype(int)
        else:
            activity = np.exp(
                self.chance(0.5) * self.random.uniform(0.5, 2) * self.wander(self.spread(10, 300))
            )
            starts = np.flatnonzero(self.random.random(self.length) < activity / activity.mean() / gap)
        height = size * self.spread(0.5, 4 * gap)
        lasts = self.spread(0.4, max(min(gap / 4, 40), 1)) if self.chance(0.7) else 0.3
        height_spread, length_spread, decays = self.spread(0.15, 1.8), self.spread(0.1, 1.2), self.chance(0.3)
        rate = np.zeros(self.length)
        for start in starts:
            duration = lasts * self.random.lognormal(0, length_spread)
            age = self.index[: min(math.ceil(duration * (6 if decays else 1) + 1), self.length - start)]
            shape = (
                np.exp(-age / duration)
                if decays
                else np.clip(np.minimum(age + 1, duration + self.random.random()) - age, 0, 1)
            )
            rate[start : start + len(age)] += height * self.random.lognormal(0, height_spread) * shape
        if self.chance(0.35):
            rate *= self.episodes(self.spread(1, 4), self.spread(1, 4))
        return rate * np.exp(self.spread(0.05, 1.2) * self.random.normal(size=self.length))

    def playbook(self) -> Floats:
        """The same sequence of steps, run again and again, on a schedule or not."""
        gap = self.spread(25, 500)
        lasts = math.ceil(self.spread(3, min(gap / 2, 60)))
        stages = np.exp(self.spread(0.5, 2) * self.random.normal(size=lasts)) * (
            self.random.random(lasts) < self.random.uniform(0.4, 1.2)
        )
        script = stages[np.cumsum(self.random.random(lasts) < self.spread(0.2, 1.5)) % lasts]
        gaps = (
            self.random.lognormal(0, self.spread(0.03, 1), self.length) * gap
            if self.chance(0.5)
            else np.full(self.length, round(gap))
        )
        starts = np.cumsum(gaps) - self.random.uniform(0, gap)
        runs = np.histogram(starts, self.length, (0, self.length))[0] * self.random.lognormal(
            0, self.spread(0.02, 0.5), self.length
        )
        return np.maximum(self.echo(runs, script), 0)

    def delayed(self, counts: Floats) -> Floats:
        """Some of each window's events arrive in the next, so a dip is followed by a peak."""
        shares = self.random.beta(self.spread(0.1, 2), self.spread(1, 8), self.length)
        held = np.round(
            counts * np.where(self.random.random(self.length) < self.spread(0.001, 0.03), 1, shares)
        )
        return counts - held + np.roll(held, 1)

    def sessions(self) -> Floats:
        """People or tools that come and go."""
        rate = np.zeros(self.length)
        for _ in range(self.random.integers(1, 4)):
            level = np.exp(self.random.normal() + self.spread(0.2, 1.5) * self.wander(self.spread(0.5, 10)))
            rate += level * self.episodes(self.spread(4, 200), self.spread(1.5, 60))
        if self.chance(0.4):
            return rate * np.maximum(self.office_hours() + 0.5, 0)
        return rate * np.exp(self.chance(0.5) * self.wander(self.spread(50, 500)))

    def ramps(self, gap: float) -> Floats:
        """Campaigns that climb from 0 towards 1, hold, and end. Some give up early, and some are sudden."""
        climb = np.zeros(self.length)
        for start in np.flatnonzero(self.random.random(self.length) < 1 / gap):
            rise = self.spread(10, 120) if self.chance(0.8) else 1
            top = self.random.uniform(0.75, 1) if self.chance(0.75) else self.random.uniform(0.2, 0.75)
            hold, fall = self.spread(2, 40), self.spread(0.5, 20) if self.chance(0.4) else 0.5
            shape = np.interp(self.index - start, np.cumsum([0, rise, hold, fall]), [0, 1, 1, 0])
            climb = np.maximum(climb, top * shape ** self.spread(0.7, 1.6))
        return climb

    # Building blocks

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def spread(self, low: float, high: float) -> float:
        """Uniform on a log scale."""
        return math.exp(self.random.uniform(math.log(low), math.log(high)))

    def period(self) -> float:
        on_clock = [
            period_s / self.window_s for period_s in CLOCK_PERIODS_S if 2 <= period_s / self.window_s <= 400
        ]
        if on_clock and self.chance(0.6):
            return float(self.random.choice(on_clock))
        period = self.spread(2, 200)
        return round(period) if self.chance(0.5) else period

    def noise(self) -> Floats:
        """Normal, heavy-tailed, or skewed up or down."""
        kind = self.random.random()
        if kind < 0.4:
            return self.random.normal(size=self.length)
        if kind < 0.65:
            return 0.8 * self.random.standard_t(self.random.uniform(2.5, 8), self.length)
        skew = self.random.uniform(0.15, 0.8) * (1 if kind < 0.9 else -1)
        return 0.8 * np.expm1(skew * self.random.normal(size=self.length)) / skew

    def wander(self, memory: float) -> Floats:
        """Autocorrelated noise of about unit size, which forgets over `memory` windows."""
        age = self.index / memory
        kernel = np.exp(-age) * (1 + 4 * age * self.chance(0.25))
        if self.chance(0.08):
            kernel *= np.cos(age * self.spread(1, 6))
        shocks = self.noise()
        return self.echo(shocks - shocks.mean(), kernel / np.linalg.norm(kernel))

    def echo(self, signal: Floats, kernel: Floats) -> Floats:
        size = 2 * self.length
        return np.fft.irfft(np.fft.rfft(signal, size) * np.fft.rfft(kernel, size))[: self.length]

    def episodes(self, gap: float, duration: float) -> Floats:
        """True in spells of about `duration` windows, about `gap` apart."""
        lengths = np.ceil(
            self.random.lognormal(-0.3, self.random.uniform(0.5, 1.3), (self.length, 2)) * (gap, duration)
        )
        return np.searchsorted(np.cumsum(lengths), self.index + self.random.uniform(0, gap)) % 2 == 1

    @staticmethod
    def weekend(days: Floats) -> Floats:
        return 1.0 * ((days // 1 + 3) % 7 >= 5)
