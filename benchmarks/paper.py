"""Repeats the paper's experiments on CSV series, or on generated ones if none are given.

python -m benchmarks.paper [FILE...] [--plots DIR] [--only convergence|accuracy]
"""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from matplotlib.figure import Figure
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.svm import SVR

from benchmarks import paper_lstm
from benchmarks.forecaster import START, replay
from benchmarks.paper_lstm import OPTIMIZERS, WINDOW, normalised
from models.synthetic import Generator
from stream_app.forecast.arrays import Floats
from stream_app.read.series import read_series
from stream_app.settings import Settings
from stream_app.settings.model import ModelSettings

SHORT, SHORT_TRAINING = 95, 77
LONG, LONG_TRAINING = 1000, 300
RATES = (0.01, 0.03, 0.1, 0.3, 1.0)
SEEDS = range(3)
ITERATIONS = 150
CONVERGED = 1.2


class Case(NamedTuple):
    values: Floats
    start: float
    window_s: int


def cases(files: tuple[Path, ...]) -> Iterator[Case]:
    for series in (read_series(path, Settings()) for path in files):
        yield from (Case(values, times[0], series.window_s) for times, values in series.zones.values())
    if not files:
        generator = Generator(np.random.default_rng(1), START, 3600, LONG)
        yield from (Case(generator.situation(), START, 3600) for _ in range(8))


def convergence(all_cases: list[Case], figure: Figure) -> None:
    """A run has converged once its training error is within a fifth of that of linear least squares."""
    samples = [normalised(case.values[:SHORT_TRAINING])[:2] for case in all_cases]
    goals = np.array([_least_squares_error(*sample) for sample in samples])[:, None, None]
    runs = list(product(RATES, samples, SEEDS))
    start = np.array([paper_lstm.starting_weights(seed) for _, _, seed in runs])
    rates = np.array([rate for rate, _, _ in runs], np.float32)
    windows, targets = (np.array([sample[part] for _, sample, _ in runs]) for part in (0, 1))
    axes = figure.subplots()
    click.echo("optimizer  best rate  iterations (quartiles)  runs that converged")
    for name in OPTIMIZERS:
        curves = paper_lstm.learning_curves(name, start, rates, windows, targets, ITERATIONS)
        curves = (curves.reshape(len(RATES), len(samples), len(SEEDS), -1) / goals).reshape(
            len(RATES), -1, ITERATIONS
        )
        needed = np.where((curves <= CONVERGED).any(axis=2), (curves <= CONVERGED).argmax(axis=2), ITERATIONS)
        best = np.lexsort((needed.mean(axis=1), np.median(needed, axis=1)))[0]
        low, middle, high = np.percentile(needed[best], [25, 50, 75])
        quartiles = f"{middle:.0f} ({low:.0f} to {high:.0f})"
        click.echo(f"{name:11}{RATES[best]:<11}{quartiles:24}{np.mean(needed[best] < ITERATIONS):.0%}")
        axes.loglog(
            range(1, ITERATIONS + 1), np.nanmedian(curves[best], axis=0), label=f"{name}, rate {RATES[best]}"
        )
    axes.axhline(CONVERGED, color="grey", linestyle=":")
    axes.set(xlabel="iteration", ylabel="training error over least squares' (median run)", ylim=(0.9, 30))
    axes.legend()


def _least_squares_error(windows: Floats, targets: Floats) -> float:
    inputs = np.column_stack([windows, np.ones(len(windows))])
    return float(np.mean((inputs @ np.linalg.lstsq(inputs, targets)[0] - targets) ** 2))


def forecasts(case: Case, length: int, training: int) -> dict[str, Floats]:
    """Each method's one-step forecasts of the values after the first `training`."""
    values = case.values[:length]
    frozen, online = paper_lstm.frozen_and_online(values, training, remembered=min(length, LONG_TRAINING))
    ours = replay(values, case.start, case.window_s, ModelSettings())
    # The two classical rivals get standard scores, which suit their kernels better than equation 5.
    mean, size = values[:training].mean(), values[:training].std() or 1
    scores = (values - mean) / size
    known, later = np.split(
        np.lib.stride_tricks.sliding_window_view(scores[:-1], WINDOW), [training - WINDOW]
    )
    targets = scores[WINDOW:training]
    svm = GridSearchCV(
        SVR(), {"C": [0.1, 1, 10]}, cv=TimeSeriesSplit(3), scoring="neg_mean_squared_error"
    ).fit(known, targets)
    centres = KMeans(min(12, len(np.unique(known, axis=0))), random_state=0).fit(known).cluster_centers_
    rbf = RidgeCV(alphas=(0.01, 0.1, 1, 10)).fit(rbf_kernel(known, centres), targets)
    return {
        "last value": values[training - 1 : -1],
        "SVM": mean + size * svm.predict(later),
        "RBF network": mean + size * rbf.predict(rbf_kernel(later, centres)),
        "frozen LSTM": frozen,
        "ILSTM as published": online,
        "Sitcast's ILSTM": np.array([forecast.p50[0] for forecast in ours[training - 1 : -1]]),
    }


def accuracy(all_cases: list[Case], figure: Figure) -> None:
    splits = ((SHORT, SHORT_TRAINING), (LONG, LONG_TRAINING))
    for axes, (length, training) in zip(figure.subplots(1, 2, sharey=True), splits, strict=True):
        ratios = []
        for case in all_cases:
            truth = case.values[training:length]
            if len(truth) and np.ptp(truth):
                made = forecasts(case, length, training)
                misses = np.abs(np.array([*made.values()]) - truth)
                errors = np.array([misses.mean(axis=1), (misses**2).mean(axis=1)])
                ratios.append(errors / errors[:, :1])
        absolute, squared = np.exp(np.log(ratios).mean(axis=0))
        title = f"{training} to train, up to {length - training} to test ({len(ratios)} series)"
        click.echo(f"\n{title}\n{'':20}absolute  squared error, over the last value's")
        for row in zip(made, absolute, squared, strict=True):
            click.echo("{:20}{:<10.3f}{:.3f}".format(*row))
        axes.bar_label(axes.barh(list(made), absolute), fmt="%.2f", label_type="center", color="white")
        axes.set(title=title, xlabel="absolute error over the last value's")


EXPERIMENTS = {"convergence": convergence, "accuracy": accuracy}


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--plots", type=click.Path(exists=True, file_okay=False, path_type=Path), default=".")
@click.option("--only", type=click.Choice(list(EXPERIMENTS)))
def main(files: tuple[Path, ...], plots: Path, only: str | None) -> None:
    all_cases = [
        case
        for case in cases(files)
        if len(case.values) >= SHORT and np.ptp(case.values[WINDOW:SHORT_TRAINING])
    ]
    for name in [only] if only else EXPERIMENTS:
        figure = Figure(figsize=(9, 4), layout="constrained")
        EXPERIMENTS[name](all_cases, figure)
        figure.savefig(plots / f"paper-{name}.png", dpi=100)


if __name__ == "__main__":
    main()
