import numpy as np

from models import pretrain
from models.synthetic import Generator
from stream_app.forecast.training import Trainer
from stream_app.forecast.weights import random_weights, read_weights


def test_the_same_seed_generates_the_same_series():
    first, again, other = (
        Generator(np.random.default_rng(seed), 1e9, 300, 200).series() for seed in (1, 1, 2)
    )

    assert np.array_equal(first, again, equal_nan=True)
    assert not np.array_equal(first, other, equal_nan=True)


def test_the_recipe_repeats_exactly_and_leads_towards_the_shipped_weights():
    samples = pretrain.group_samples(seed=7, group=5)
    brief, again = (pretrain.fit(samples, iterations=40, seed=0) for _ in range(2))

    untrained, trained, shipped = (
        Trainer(weights, 1.0).error(samples) for weights in (random_weights(0), brief, read_weights())
    )

    assert brief.fingerprint() == again.fingerprint()
    assert untrained > trained > shipped
