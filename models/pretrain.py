"""Rebuilds the starting weights from generated series: `python -m models.pretrain`."""

from pathlib import Path

import click
import numpy as np

from models.synthetic import Generator
from stream_app.forecast.calendar import Calendar
from stream_app.forecast.samples import Samples, join, make_samples
from stream_app.forecast.training import BATCH, Trainer
from stream_app.forecast.weights import Weights, random_weights, write_weights
from stream_app.times import DAY_S

SERIES_PER_GROUP = 32
WINDOWS_S = (
    300,
    3600,
    60,
    300,
    600,
    300,
    3600,
    60,
    900,
    300,
    1800,
    300,
    60,
    3600,
    600,
    10,
    300,
    3600,
    120,
    DAY_S,
)
LENGTHS = (500, 1200, 2000, 900, 1600, 400, 2600)
SAMPLED_SHARE = 0.4
PEAK_RATE = 2e-3
WARM_UP_ITERATIONS = 300


def group_samples(seed: int, group: int) -> Samples:
    """Samples of some series that share a window length and a start."""
    random = np.random.default_rng([seed, group])
    window_s = WINDOWS_S[group % len(WINDOWS_S)]
    length = 400 if window_s == DAY_S else LENGTHS[group % len(LENGTHS)]
    start = int(random.integers(10**9, 2 * 10**9)) // window_s * window_s
    generator = Generator(random, start, window_s, length)
    series = np.array([generator.series() for _ in range(SERIES_PER_GROUP)])
    return make_samples(series, start, Calendar(window_s, "UTC"), SAMPLED_SHARE, random)


def fit(samples: Samples, iterations: int, seed: int) -> Weights:
    random = np.random.default_rng(seed)
    trainer = Trainer(random_weights(seed), averaging_rate=50 / max(iterations, 50))
    losses = []
    for iteration in range(iterations):
        rate = PEAK_RATE * min((iteration + 1) / WARM_UP_ITERATIONS, 1 - iteration / iterations)
        losses.append(trainer.step(samples.take(random.integers(len(samples.context), size=BATCH)), rate))
        if len(losses) == 2000:
            click.echo(f"iteration {iteration + 1}: loss {np.mean(losses):.4f}", err=True)
            losses.clear()
    return trainer.weights


@click.command(help=__doc__)
@click.option("--out", type=click.Path(path_type=Path), default=Path(__file__).with_name("starting.weights"))
@click.option("--seed", default=0, show_default=True)
@click.option("--groups", default=200, show_default=True, help=f"Of {SERIES_PER_GROUP} series each.")
@click.option("--iterations", default=130_000, show_default=True)
def main(out: Path, seed: int, groups: int, iterations: int) -> None:
    samples = join([group_samples(seed, group) for group in range(groups)])
    write_weights(fit(samples, iterations, seed), out)


if __name__ == "__main__":
    main()
