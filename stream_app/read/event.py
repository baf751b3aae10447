"""The native event, singly and as the columns of a batch."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress, product
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from stream_app.read.vocabulary import Column, Vocabularies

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
    """One traffic decision or detection. Its addresses and signature are cleaned with the batch."""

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
    src_ip: Column[str | None]
    dst_ip: Column[str | None]
    dst_port: Column[int | None]
    protocol: list[str | None]
    """As written, since nothing is counted by it; `PROTOCOLS` has the usual name."""
    signature: Column[str | None]
    sensor: list[str | None]
    zone: list[str | None]

    def __len__(self) -> int:
        return len(self.line)

    def columns(self) -> tuple[Any, ...]:
        return structs.astuple(self)

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """Each event's values, in the order of the fields."""
        return zip(*[c.tolist() if isinstance(c, np.ndarray) else c for c in self.columns()], strict=True)

    def where(self, keep: NDArray[np.bool_]) -> Self:
        flags = keep.tolist()

        def kept(column: Any) -> Any:
            if isinstance(column, list):
                return list(compress(column, flags))
            return column.take(keep) if isinstance(column, Column) else column[keep]

        return type(self)(*map(kept, self.columns()))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The parts must have the same vocabularies."""

        def whole(*same: Any) -> Any:
            if isinstance(same[0], Column):
                return Column(np.concatenate([column.codes for column in same]), same[0].vocabulary)
            return list(chain.from_iterable(same)) if isinstance(same[0], list) else np.concatenate(same)

        return parts[0] if len(parts) == 1 else cls(*map(whole, *[part.columns() for part in parts]))

    @classmethod
    def of(cls, lines: Sequence[int], events: Sequence[Event], known: Vocabularies) -> Self:
        return cls(
            np.array(lines, np.int64),
            np.array([event.time for event in events], np.float64),
            np.array([event.grade for event in events], np.int64),
            np.array([event.count for event in events], np.int64),
            known.src_ip.encode([event.src_ip for event in events]),
            known.dst_ip.encode([event.dst_ip for event in events]),
            known.dst_port.encode([event.dst_port for event in events]),
            [event.protocol for event in events],
            known.signature.encode([event.signature for event in events]),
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
