import json

import pytest
from click.testing import CliRunner

from stream_app.cli import main
from stream_app.forecast.weights import read_weights
from stream_app.times import iso
from tests.forecast.support import MONDAY, make_forecaster, median_error, run


def chaos(count, first):
    """A rule that the starting weights have never met."""
    values = [first]
    while len(values) < count:
        values.append(3.9 * values[-1] * (1 - values[-1]))
    return values


def write_series(path, values):
    path.write_text(
        "time,value\n" + "".join(f"{iso(MONDAY + 300 * at)},{v}\n" for at, v in enumerate(values))
    )
    return path


def train(*arguments, **options):
    return CliRunner().invoke(main, ["train", *map(str, arguments)], **options)


def test_trained_weights_forecast_new_values_better(tmp_path):
    history, out = write_series(tmp_path / "history.csv", chaos(800, 0.3)), tmp_path / "own.weights"

    result = train("--series", history, "--out", out, "--error", 0.97)

    assert "stopped at the error threshold" in result.stdout
    later = chaos(200, 0.41)
    trained, shipped = (
        run(later, make_forecaster(weights=weights, learning_rate=0)) for weights in (out, None)
    )
    assert median_error(later, trained) < 0.98 * median_error(later, shipped)


def test_log_files_train_to_the_iteration_limit_though_the_settings_already_name_the_result(tmp_path):
    events = [{"time": MONDAY + 300 * at, "count": 1 + int(99 * v)} for at, v in enumerate(chaos(150, 0.3))]
    (tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, events)))
    out = tmp_path / "own.weights"

    result = train(
        tmp_path / "events.jsonl", "--out", out, "--iterations", 30, env={"SITCAST_MODEL__WEIGHTS": str(out)}
    )

    assert "stopped at the iteration limit after 30 iterations" in result.stdout
    assert len(read_weights(out).own) == len(read_weights().own)


@pytest.mark.parametrize(
    ("values", "out", "message"),
    [
        (chaos(20, 0.3), "own.weights", "training needs 60"),
        ([5.0] * 200, "own.weights", "has 0 windows"),
        (chaos(100, 0.3), "history.csv", "would overwrite the history"),
        (chaos(100, 0.3), "absent/own.weights", "does not exist"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(tmp_path, values, out, message):
    history = write_series(tmp_path / "history.csv", values)
    before = history.read_bytes()

    result = train("--series", history, "--out", tmp_path / out)

    assert (result.exit_code, message in result.stderr) == (2, True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [before]
