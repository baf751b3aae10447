"""The native event, singly and as the columns of a batch."""

from collections.abc import Sequence
from itertools import chain, compress, product
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

Kind = Literal["firewall", "ids"]
Action = Literal["allowed", "denied"]
Severity = Literal["info", "low", "medium", "high", "critical"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)


class Grade(NamedTuple):
    """What an event weighs by itself."""

    kind: Kind
    action: Action
    severity: Severity


# Stored totals refer to a grade by its index here, so the order is fixed.
GRADES = tuple(Grade(*parts) for parts in product(get_args(Kind), get_args(Action), SEVERITIES))
GRADE_INDEX = {grade: index for index, grade in enumerate(GRADES)}


class Event(Struct, gc=False):
    """One traffic decision or detection."""

    time: float
    grade: int
    src_ip: str | None = None
    dst_ip: str | None = None
    dst_port: int | None = None
    protocol: str | None = None
    signature: str | None = None
    sensor: str | None = None
    zone: str | None = None
    count: int = 1


class Events(Struct):
    """Events as columns of equal length, in no particular order."""

    line: NDArray[np.int64]
    """The index of each event's line in its batch."""
    time: NDArray[np.float64]
    grade: NDArray[np.int64]
    count: NDArray[np.int64]
    src_ip: list[str | None]
    dst_ip: list[str | None]
    dst_port: list[int | None]
    protocol: list[str | None]
    signature: list[str | None]
    sensor: list[str | None]
    zone: list[str | None]

    def __len__(self) -> int:
        return len(self.line)

    def columns(self) -> tuple[Any, ...]:
        return structs.astuple(self)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        flags = keep.tolist()
        kept: list[Any] = [
            c[keep] if isinstance(c, np.ndarray) else list(compress(c, flags)) for c in self.columns()
        ]
        return type(self)(*kept)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        columns: list[Any] = [
            np.concatenate(same) if isinstance(same[0], np.ndarray) else list(chain.from_iterable(same))
            for same in zip(*[part.columns() for part in parts], strict=True)
        ]
        return cls(*columns)

    @classmethod
    def of(cls, lines: Sequence[int], events: Sequence[Event]) -> Self:
        return cls(
            np.array(lines, np.int64),
            np.array([event.time for event in events], np.float64),
            np.array([event.grade for event in events], np.int64),
            np.array([event.count for event in events], np.int64),
            [event.src_ip for event in events],
            [event.dst_ip for event in events],
            [event.dst_port for event in events],
            [event.protocol for event in events],
            [event.signature for event in events],
            [event.sensor for event in events],
            [event.zone for event in events],
        )


class Rejection(Struct):
    """A line that is not counted, and why."""

    line: int
    cause: str
    """One word from a small fixed set, such as `malformed`, `oversized` or `late`; metrics count by it."""
    reason: str
    """A sentence for the user."""
    sensor: str | None = None
    count: int = 1


class Reading(Struct):
    """What became of a batch: each line is an event, ignored or rejected."""

    events: Events
    ignored: int
    rejected: list[Rejection]
    formats: list[tuple[str, list[int] | NDArray[np.int64]]] = []
    """Formats' names, each with the lines that were taken for it. A name can come more than once."""
    undated: list[int] = []
    """The events' lines that hold no time, and so have their time of arrival."""
