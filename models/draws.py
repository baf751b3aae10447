"""The random building blocks of generated series."""

import math

import numpy as np

from stream_app.forecast.arrays import Flags, Floats
from stream_app.times import DAY_S

CLOCK_PERIODS_S = [60 * minutes for minutes in (2, 3, 5, 10, 15, 20, 30, 60, 60, 60)]
CLOCK_PERIODS_S += [3600 * hours for hours in (2, 3, 4, 6, 12, 24, 24)]


class Draws:
    """Random numbers and shapes for one stretch of windows."""

    def __init__(self, random: np.random.Generator, start: float, window_s: int, length: int) -> None:
        self.random, self.window_s, self.length = random, window_s, length
        self.index = np.arange(length)
        self.days = (start + self.index * window_s) / DAY_S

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

    def episodes(self, gap: float, duration: float) -> Flags:
        """True in spells of about `duration` windows, about `gap` apart."""
        lengths = np.ceil(
            self.random.lognormal(-0.3, self.random.uniform(0.5, 1.3), (self.length, 2)) * (gap, duration)
        )
        return np.asarray(
            np.searchsorted(np.cumsum(lengths), self.index + self.random.uniform(0, gap)) % 2 == 1
        )

    @staticmethod
    def weekend(days: Floats) -> Floats:
        return 1.0 * ((days // 1 + 3) % 7 >= 5)
