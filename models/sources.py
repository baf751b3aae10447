"""What causes the events of a generated series."""

import math

import numpy as np

from models.draws import Draws
from stream_app.forecast.arrays import Floats
from stream_app.times import DAY_S


class Sources(Draws):
    """Each method draws one source's rate or count for every window."""

    def count(self, rate: Floats) -> Floats:
        rate = np.minimum(rate, 1e12)
        if self.chance(0.4):
            shape = self.spread(0.5, 50)
            rate = rate * self.random.gamma(shape, 1 / shape, self.length)
        clump = self.random.choice([1, 1, 1, 1, 1, 2, 3])
        return np.asarray((self.random.poisson(rate / clump) * clump).astype(float))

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
        return np.asarray(
            busy * (1 - self.chance(0.55) * self.random.uniform(0.4, 1) * self.weekend(local)) - 0.5
        )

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
        events: Floats = np.zeros(self.length)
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
            times = np.cumsum(max(gap, 30) * self.random.normal(1, self.spread(0.02, 0.3), self.length))
            starts = times[(times > 0) & (times < self.length)].astype(int)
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
            return np.asarray(rate * np.maximum(self.office_hours() + 0.5, 0))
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
