"""Keeps the inputs of recent forecasts until the values that they were about arrive."""

import numpy as np

from stream_app.forecast import features
from stream_app.forecast.arrays import TINY, Floats, Records

LEARNED_STEPS = np.array([1, 2, 4, 8])
"""Each value teaches the forecasts made this many windows before it; all steps share the weights."""
_AGES = LEARNED_STEPS - 1
_KEPT = LEARNED_STEPS[-1]

LESSONS = np.dtype(
    [
        ("context", "<f2", (_KEPT, features.CONTEXT)),  # newest first
        ("steps", "<f2", (_KEPT, len(LEARNED_STEPS), features.STEP)),
        ("level", "<f4", _KEPT),
        ("scale", "<f4", _KEPT),  # 0 where there was no forecast to learn from
    ]
)
LESSON = features.CONTEXT + features.STEP + 2
"""A context, a step, the truth in scales from the level, and its importance."""


def due_lessons(kept: Records, memory: Records, teaches: Floats) -> Floats:
    """(zone, learned step, LESSON) for the newest value in `memory`."""
    scale = kept["scale"].take(_AGES, axis=1)
    lessons = np.empty((len(kept), len(_AGES), LESSON), np.float32)
    lessons[:, :, : features.CONTEXT] = kept["context"].take(_AGES, axis=1)
    lessons[:, :, features.CONTEXT : -2] = kept["steps"][:, _AGES, np.arange(len(_AGES))]
    lessons[:, :, -2] = (memory["values"][:, :1] - kept["level"].take(_AGES, axis=1)) / (scale + TINY)
    lessons[:, :, -1] = teaches[:, None] * np.minimum(scale / (memory["deviations"][:, -1:] + TINY), 4)
    return lessons


def keep_lessons(kept: Records, memory: Records, inputs: features.Inputs) -> None:
    newest = {
        "context": inputs.context,
        "steps": inputs.steps.take(_AGES, axis=1),
        "level": memory["level"],
        "scale": memory["scale"] * (memory["observed"] > 0),
    }
    for name, value in newest.items():
        queue = kept[name]
        queue[:, 1:] = queue[:, :-1]
        queue[:, 0] = value
