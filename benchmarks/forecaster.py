"""Measures the forecaster.

python -m benchmarks.forecaster cost               CPU a zone, beside the same network run through Keras
python -m benchmarks.forecaster accuracy FILE...   refined and frozen weights, at every window of CSV series
python -m benchmarks.forecaster breaches           stated and actual chances of a breach, on generated series
"""

from collections.abc import Callable, Iterable
from pathlib import Path
from time import process_time

import click
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from models.synthetic import Generator
from stream_app.forecast import Forecast, Forecaster, Observation, features
from stream_app.forecast.arrays import Floats
from stream_app.forecast.breach import BAND
from stream_app.forecast.lessons import LEARNED_STEPS
from stream_app.forecast.weights import SHARED, read_weights
from stream_app.read.series import read_series
from stream_app.settings import Settings
from stream_app.settings.model import ModelSettings

START = 1_767_225_600  # 2026-01-01
HORIZON = 12
FIRST_ORIGIN = 48
THRESHOLD = 80


def replay(values: Iterable[float], start: float, window_s: int, settings: ModelSettings) -> list[Forecast]:
    forecaster = Forecaster(settings, window_s=window_s, horizon=HORIZON, bounds=None)
    model = forecaster.start()
    return [
        forecaster.step([model], [Observation(start + number * window_s, value, THRESHOLD)])[0]
        for number, value in enumerate(values)
    ]


@click.group(help=__doc__)
def main() -> None: ...


@main.command()
@click.option("--zones", default=1000)
def cost(zones: int) -> None:
    forecaster = Forecaster(ModelSettings(), window_s=300, horizon=HORIZON)
    history = Generator(np.random.default_rng(0), START, 300, 5000).situation()
    times = iter(range(START, 2 * START, 300))
    models = [forecaster.start()]

    def step(number: int) -> None:
        time = next(times)
        forecaster.step(
            models, [Observation(time, history[number - zone], THRESHOLD) for zone in range(len(models))]
        )

    alone_ms = _cpu_ms(step, len(history))
    stored = forecaster.dump(models[0])
    models[:] = [forecaster.load(stored) for _ in range(zones)]
    together_ms = _cpu_ms(step, 20) / zones
    keras_ms = _cpu_ms(_keras_step(), 300)
    click.echo(f"one zone alone        {alone_ms:.3f} ms a window")
    click.echo(f"one of {zones:<6,} zones   {together_ms:.3f} ms a window")
    click.echo(
        f"Keras, network only   {keras_ms:.3f} ms a window, {keras_ms / together_ms:.1f} times as much"
    )
    click.echo(f"stored model          {len(stored):,} bytes")


def _cpu_ms(step: Callable[[int], None], count: int) -> float:
    step(0)  # compiles
    began = process_time()
    for number in range(1, count):
        step(number)
    return 1000 * (process_time() - began) / (count - 1)


def _keras_step() -> Callable[[int], None]:
    from stream_app.forecast import network
    from stream_app.forecast.runtime import Tensor, tf

    keras, weights = tf.keras, read_weights()
    shared = network.unpack(weights.shared, SHARED)

    class Network(keras.Model):  # type: ignore[misc, name-defined]
        def __init__(self) -> None:
            super().__init__()
            self.own = self.add_weight(weights.own.shape, keras.initializers.Constant(weights.own))

        def call(self, inputs: Tensor) -> Tensor:
            return network.predict(tf.convert_to_tensor(self.own), shared, *inputs)

    model = Network()
    model.compile(
        keras.optimizers.Nadam(3e-4), lambda truth, knots: network.pinball(knots[..., :3], truth, BAND)
    )
    lessons, latest = (
        (
            np.ones((origins, features.CONTEXT), np.float32),
            np.ones((origins, steps, features.STEP), np.float32),
        )
        for origins, steps in ((len(LEARNED_STEPS), 1), (1, HORIZON))
    )

    def step(_: int) -> None:
        model.train_on_batch(lessons, np.ones((len(LEARNED_STEPS), 1), np.float32))
        model.predict_on_batch(latest)

    return step


@main.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def accuracy(files: tuple[Path, ...]) -> None:
    click.echo(f"{'':40}{'refined: step 1, quantiles, coverage':38}frozen")
    rows = []
    for path in files:
        series = read_series(path, Settings())
        for zone, (times, values) in series.zones.items():
            runs = (
                replay(values, times[0], series.window_s, each)
                for each in (ModelSettings(), ModelSettings(learning_rate=0))
            )
            rows.append([_scores(values, forecasts) for forecasts in runs])
            _show(f"{path.stem}:{zone}", np.array(rows[-1]))
    overall = np.exp(np.log(rows).mean(axis=0))
    overall[:, 2] = np.mean(rows, axis=0)[:, 2]
    _show("all", overall)


def _scores(values: Floats, forecasts: list[Forecast]) -> list[float]:
    """The errors are relative to those of the last value, with no band."""
    truth = sliding_window_view(values[FIRST_ORIGIN + 1 :], HORIZON)
    bands = np.array([(f.p10, f.p50, f.p90) for f in forecasts[FIRST_ORIGIN:-HORIZON]])
    miss, last_value_miss = truth[:, None] - bands, np.abs(truth - values[FIRST_ORIGIN:-HORIZON, None])
    pinball = miss * np.array(BAND)[:, None] + np.maximum(-miss, 0)
    return [
        np.abs(miss[:, 1, 0]).mean() / last_value_miss[:, 0].mean(),
        pinball.mean() / (last_value_miss.mean() / 2),
        np.mean((miss[:, 0] >= -1e-6) & (miss[:, 2] <= 1e-6)),
    ]


def _show(name: str, scores: Floats) -> None:
    click.echo(f"{name:40}" + "".join("  ".join(f"{score:.3f}" for score in run).ljust(38) for run in scores))


@main.command()
@click.option("--series", "count", default=20)
def breaches(count: int) -> None:
    generator = Generator(np.random.default_rng(1), START, 300, 1500)
    pairs = []
    for values in (generator.situation() for _ in range(count)):
        forecasts = replay(values, START, 300, ModelSettings())
        came = sliding_window_view(values[1:], HORIZON).max(axis=1) >= THRESHOLD
        pairs += [
            (forecasts[at].p_breach_within[-1], came[at])
            for at in range(FIRST_ORIGIN, len(came))
            if values[at] < THRESHOLD
        ]
    stated, happened = np.array(pairs).T
    for low, high in ((0, 0.05), (0.05, 0.2), (0.2, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1.01)):
        if (among := (low <= stated) & (stated < high)).any():
            click.echo(
                f"stated {stated[among].mean():.3f}  happened {happened[among].mean():.3f}  of {among.sum():,} windows"
            )


if __name__ == "__main__":
    main()
