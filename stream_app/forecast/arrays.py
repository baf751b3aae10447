"""Array types. The first axis is always the zone, and no operation mixes zones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Records = NDArray[Any]
"""A structured array with one record a zone."""

TINY = 1e-12


def clamp(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """`np.clip` at a quarter of its cost on the few numbers of a single zone."""
    return np.minimum(np.maximum(values, low), high)
