"""One zone's model, and the bytes in which it is stored."""

import zlib
from dataclasses import dataclass

import msgspec
import numpy as np

from stream_app.errors import UserError
from stream_app.forecast.arrays import Floats, Records
from stream_app.forecast.lessons import LESSONS
from stream_app.forecast.memory import MEMORY
from stream_app.forecast.review import REVIEW
from stream_app.forecast.weights import OWN, Weights, size_of

FORMAT = 1
_PARTS = (MEMORY, LESSONS, REVIEW)
_ENDS = np.cumsum([part.itemsize for part in _PARTS]).tolist()
LEARNER_PARTS = [size_of(OWN)] * 4 + [1, 1]  # the weights, then a NawlState
LEARNER_SIZE = sum(LEARNER_PARTS)


@dataclass(slots=True)
class ZoneModel:
    """All that the forecaster knows about one zone."""

    records: bytes
    """Its MEMORY, LESSONS and REVIEW records, end to end."""
    learner: Floats
    """Its own weights, then their optimizer's state."""


class Stored(msgspec.Struct):
    format: int
    weights: bytes = b""
    """The fingerprint of the starting weights that the zone's own were refined from."""
    window_s: float = 0.0
    content: bytes = b""
    checksum: int = 0


def new_learner(weights: Weights) -> Floats:
    learner = np.zeros(LEARNER_SIZE, np.float32)
    learner[: len(weights.own)] = weights.own
    learner[-1] = 1  # NAWL's product of momenta
    return learner


def new_model(weights: Weights) -> ZoneModel:
    return ZoneModel(bytes(_ENDS[-1]), new_learner(weights))


def gather(models: list[ZoneModel]) -> list[Records]:
    """The zones' memories, lessons and reviews, each as one array that can be changed."""
    views = [memoryview(model.records) for model in models]
    return [
        np.frombuffer(bytearray().join(view[end - part.itemsize : end] for view in views), part)
        for part, end in zip(_PARTS, _ENDS, strict=True)
    ]


def scatter(models: list[ZoneModel], *parts: Records) -> None:
    rows = [part.view(np.uint8).reshape(len(models), -1) for part in parts]
    for model, *own in zip(models, *rows, strict=True):
        model.records = b"".join(own)


def encode(model: ZoneModel, fingerprint: bytes, window_s: float) -> bytes:
    content = model.records + model.learner.tobytes()
    return msgspec.msgpack.encode(Stored(FORMAT, fingerprint, window_s, content, zlib.crc32(content)))


def decode(encoded: bytes) -> tuple[ZoneModel, Stored]:
    damaged = UserError("The stored model is corrupt.")
    try:
        stored = msgspec.msgpack.decode(encoded, type=Stored)
    except ValueError:
        raise damaged from None
    if stored.format != FORMAT:
        raise UserError(
            f"The stored model has format {stored.format}, which this Sitcast does not know; upgrade it."
        )
    if len(stored.content) != _ENDS[-1] + 4 * LEARNER_SIZE or zlib.crc32(stored.content) != stored.checksum:
        raise damaged
    learner = np.frombuffer(stored.content, "<f4", offset=_ENDS[-1]).copy()
    return ZoneModel(stored.content[: _ENDS[-1]], learner), stored
