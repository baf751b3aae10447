import gzip
from pathlib import Path

import msgspec
import pytest

from stream_app.errors import UserError
from stream_app.forecast.weights import read_weights, write_weights
from tests.forecast.support import make_forecaster, noise, run


def stored_after(values, forecaster):
    model = forecaster.start()
    run(values, forecaster, model)
    return forecaster.dump(model)


def test_a_restored_model_carries_on_exactly():
    values, other = noise(120), make_forecaster()
    restored = other.load(stored_after(values[:70], make_forecaster()))

    assert run(values[70:], other, restored, first=70) == run(values)[70:]


def test_a_model_stored_in_format_1_opens_and_knows_its_cycle():
    """It has seen 200 windows of 20, with 60 in every seventh."""
    forecaster = make_forecaster()
    model = forecaster.load(gzip.decompress(Path(__file__).with_name("format-1.model.gz").read_bytes()))

    [forecast] = run([20.0], forecaster, model, first=200)

    assert forecast.p50 == pytest.approx([60 if window % 7 == 0 else 20 for window in range(201, 213)], abs=3)


@pytest.mark.parametrize("horizon", [3, 48])
def test_a_stored_model_suits_another_horizon(horizon):
    values, changed = noise(61), make_forecaster(horizon=horizon)
    model = changed.load(stored_after(values[:60], make_forecaster()))

    [forecast] = run(values[60:], changed, model, first=60)

    assert len(forecast.p50) == len(forecast.p_breach_within) == horizon
    assert forecast.p50[:3] == pytest.approx(run(values)[-1].p50[:3], abs=1e-3)


def test_new_starting_weights_replace_a_zones_own_but_not_its_history(tmp_path):
    weights = read_weights()
    write_weights(weights._replace(own=weights.own * 1.001), tmp_path / "new")
    changed = make_forecaster(weights=tmp_path / "new")

    [forecast] = run([40.0], changed, changed.load(stored_after(noise(60), make_forecaster())), first=60)

    assert (forecast.state, forecast.warming_up) == ("reset", False)


def test_a_stored_model_leaves_room_for_alert_state_within_128_kb():
    assert len(stored_after(noise(30), make_forecaster())) < 116_000


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda stored: stored[:-100], "corrupt"),
        (lambda stored: stored[:500] + b"?" + stored[501:], "corrupt"),
        (lambda stored: b"", "corrupt"),
        (lambda stored: msgspec.msgpack.encode({"format": 99}), "format 99"),
    ],
)
def test_a_damaged_or_unknown_model_is_refused(damage, message):
    forecaster = make_forecaster()
    with pytest.raises(UserError, match=message):
        forecaster.load(damage(stored_after(noise(5), forecaster)))


def test_a_model_for_another_window_is_refused():
    with pytest.raises(UserError, match="windows of 5m"):
        make_forecaster(window_s=60).load(stored_after([1.0], make_forecaster()))
