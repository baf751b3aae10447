"""`sitcast train`"""

from pathlib import Path

import click

from stream_app.cli.options import settings_option
from stream_app.errors import UserError
from stream_app.settings import Settings


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--series",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Train on ready-made values: CSV with time, value, optional zone.",
)
@click.option(
    "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The weights file."
)
@click.option(
    "--error",
    "error_threshold",
    type=click.FloatRange(0, 1),
    default=0.5,
    show_default=True,
    help="Stop when the held-out error is this share of the starting weights'.",
)
@click.option(
    "--iterations", type=click.IntRange(1), default=1000, show_default=True, help="Stop after this many."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@settings_option
def command(
    files: tuple[Path, ...],
    series: Path | None,
    out: Path,
    error_threshold: float,
    iterations: int,
    seed: int,
    settings: Settings,
) -> None:
    """Fit starting weights to the history in log FILES, or in a series.

    The newest fifth of the history is held out, and the weights that do best on it are written.
    Workers and backtests load them through the setting model.weights.
    """
    from stream_app.backtest.history import History, situation_history
    from stream_app.backtest.progress import progress_bar
    from stream_app.forecast.calendar import Calendar
    from stream_app.forecast.fitting import fit_weights, history_samples
    from stream_app.forecast.weights import read_weights, write_weights
    from stream_app.read.series import read_series

    if bool(files) == bool(series):
        raise click.UsageError("Give one thing to train on: log files or --series FILE.")
    _check_destination(out, [series] if series else list(files))
    # The settings may already name the file that this run is about to make.
    configured = settings.model.weights
    is_to_be_made = configured and not configured.exists() and configured.resolve() == out.resolve()
    start = read_weights(None if is_to_be_made else configured)
    history = (
        History(read_series(series, settings), "") if series else situation_history(files, settings, True)
    )
    if history.doubts:
        click.secho(f"Warning: {history.doubts}", err=True, fg="yellow")
    calendar = Calendar(history.series.window_s, settings.timezone)
    training, judging = history_samples(history.series.zones.values(), calendar, seed)
    with progress_bar("Training", iterations, shown=True) as progress:
        fit = fit_weights(
            start,
            training,
            judging,
            error_threshold=error_threshold,
            iteration_limit=iterations,
            seed=seed,
            progress=progress,
        )
    write_weights(fit.weights, out)
    reason = "the error threshold" if fit.error <= error_threshold else "the iteration limit"
    click.echo(
        f"Trained on {len(training.context):,} windows; stopped at {reason} after {fit.iterations:,} iterations."
    )
    if fit.error < 1:
        click.echo(
            f"Error on {len(judging.context):,} held-out windows: {fit.error:.3f} of the starting weights'."
        )
    else:
        click.echo(
            "Nothing beat the starting weights on the held-out windows, so they are written unchanged."
        )
    click.echo(f"Wrote {out}. To use it, set model.weights to that path.")


def _check_destination(out: Path, inputs: list[Path]) -> None:
    if not out.parent.is_dir():
        raise UserError(f"The folder {out.parent} does not exist; create it, or give another --out.")
    if out.resolve() in [path.resolve() for path in inputs]:
        raise UserError(f"--out would overwrite the history in {out}; give another name.")
