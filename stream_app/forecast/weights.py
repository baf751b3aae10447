"""The network's weights: their shapes, and the file that holds them."""

import hashlib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from stream_app.errors import UserError
from stream_app.forecast import features
from stream_app.forecast.arrays import Floats

FORMAT = 1
UNITS = 20
PATCH = 4
"""Windows that the LSTM reads at a time."""
WIDTH = 128
NARROW = 96
CANDIDATES = features.CONTEXT_CANDIDATES + features.STEP_CANDIDATES
ADJUSTMENTS = 13
TAILS = 5

Shapes = Mapping[str, tuple[int, ...]]

OWN: Shapes = {
    "lstm": (2 * PATCH + UNITS, 4 * UNITS),
    "lstm_bias": (4 * UNITS,),
    "context_bias": (WIDTH,),
    "step_bias": (WIDTH,),
    "hidden_bias": (NARROW,),
    "gates_bias": (3 * CANDIDATES,),
}
"""Each zone has its own copy of these, which NAWL refines with every value."""
SHARED: Shapes = {
    "adjust": (NARROW, ADJUSTMENTS),
    "adjust_bias": (ADJUSTMENTS,),
    "context": (features.CONTEXT - features.SEQUENCE + UNITS + 2 * PATCH, WIDTH),
    "summary": (WIDTH, 2 * WIDTH),
    "step": (features.STEP, WIDTH),
    "hidden": (WIDTH, NARROW),
    "gates": (NARROW, 3 * CANDIDATES),
    "tails": (NARROW, TAILS),
    "tails_bias": (TAILS,),
}
"""These change only in offline training."""


def size_of(shapes: Shapes) -> int:
    return sum(math.prod(shape) for shape in shapes.values())


class Weights(NamedTuple):
    """Two flat vectors, laid out as OWN and SHARED."""

    own: Floats
    shared: Floats

    def fingerprint(self) -> bytes:
        return hashlib.sha256(self.own.tobytes() + self.shared.tobytes()).digest()[:8]


class _File(msgspec.Struct):
    sitcast_weights: int
    own: bytes = b""
    shared: bytes = b""
    fingerprint: bytes = b""


def random_weights(seed: int) -> Weights:
    random = np.random.default_rng(seed)

    def draw(name: str, shape: tuple[int, ...]) -> Floats:
        gain = 0.0 if len(shape) == 1 else 0.1 if name in ("gates", "adjust", "tails") else 1.0
        return random.normal(0, gain / math.sqrt(shape[0]), math.prod(shape)).astype(np.float32)

    own, shared = (np.concatenate([draw(*part) for part in shapes.items()]) for shapes in (OWN, SHARED))
    return Weights(own, shared)


def write_weights(weights: Weights, path: Path) -> None:
    """Replace `path` in one move, so that a worker never reads half a file."""
    content = _File(FORMAT, weights.own.tobytes(), weights.shared.tobytes(), weights.fingerprint())
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_bytes(msgspec.msgpack.encode(content))
        partial.replace(path)
    except OSError as error:
        raise UserError(f"Cannot write the weights to {path}: {error.strerror}.") from None


def read_weights(path: Path | None = None) -> Weights:
    """The weights in `path`, or those that ship with Sitcast."""
    path = path or _shipped()
    fix = "set model.weights to a file made by `sitcast train`, or remove the setting"
    try:
        content = msgspec.msgpack.decode(path.read_bytes(), type=_File)
        weights = Weights(np.frombuffer(content.own, "<f4"), np.frombuffer(content.shared, "<f4"))
    except OSError as error:
        raise UserError(f"Cannot read the weights {path}: {error.strerror}; {fix}.") from None
    except ValueError:
        raise UserError(f"{path} is not a weights file; {fix}.") from None
    if content.sitcast_weights != FORMAT:
        raise UserError(
            f"{path} has weights of format {content.sitcast_weights}, from a later Sitcast; upgrade."
        )
    sizes_fit = (len(weights.own), len(weights.shared)) == (size_of(OWN), size_of(SHARED))
    if not sizes_fit or weights.fingerprint() != content.fingerprint:
        raise UserError(f"The weights in {path} are damaged; {fix}.")
    return weights


def _shipped() -> Path:
    """A wheel carries the file inside the package, and a checkout has it in models/."""
    packaged = Path(__file__).with_name("starting.weights")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "models" / packaged.name
