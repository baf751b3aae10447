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
