"""Numbers addresses, ports and signatures, so that each distinct one is cleaned and looked up only once."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from struct import pack
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from stream_app.read.values import addresses, texts

LIMIT_BYTES = 24 * 2**20
_ENTRY_BYTES = 90
_UNKNOWN = np.iinfo(np.int64).min

Value = TypeVar("Value")


class Vocabulary(Generic[Value]):
    """Only ever grows. Two spellings of one value have a code each."""

    def __init__(self, clean: Callable[[list[Any]], list[Value]] = list) -> None:
        self._clean = clean
        self.codes: defaultdict[Any, int] = defaultdict(count().__next__)
        """By the value as written."""
        self.values: list[Value] = []
        self.bytes = 0
        self._answers: dict[Callable[[Value], int], NDArray[np.int64]] = {}

    def encode(self, written: Sequence[Any]) -> "Column[Value]":
        codes = self.codes
        if written and written[0] == written[-1] and written.count(written[0]) == len(written):
            return self.column([codes[written[0]]]).take(np.zeros(len(written), np.intp))
        return self.column([codes[value] for value in written])

    def column(self, codes: list[int]) -> "Column[Value]":
        """From numbers that were just looked up in `self.codes`."""
        if new := list(islice(reversed(self.codes), len(self.codes) - len(self.values))):
            self.values += self._clean(new[::-1])
            self.bytes += sum(map(sys.getsizeof, new)) + _ENTRY_BYTES * len(new)
        # Faster than any of numpy's own ways from a list.
        return Column(np.frombuffer(pack(f"{len(codes)}q", *codes), np.int64), self)

    def answers(self, number_of: Callable[[Value], int], codes: NDArray[np.int64]) -> NDArray[np.int64]:
        known = self._answers.get(number_of, codes[:0])
        if len(known) < len(self.values):
            known = self._answers[number_of] = np.append(known, np.full(len(self.values), _UNKNOWN))
        if len(new := np.unique(codes[known[codes] == _UNKNOWN])):
            known[new] = [number_of(self.values[code]) for code in new.tolist()]
        return known[codes]


class Column(Generic[Value]):
    """One field of many events."""

    def __init__(self, codes: NDArray[np.int64], vocabulary: Vocabulary[Value]) -> None:
        self.codes, self.vocabulary = codes, vocabulary

    def __iter__(self) -> Iterator[Value]:
        return map(self.vocabulary.values.__getitem__, self.codes.tolist())

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Column[Value]":
        return Column(self.codes[rows], self.vocabulary)

    def numbers(self, number_of: Callable[[Value], int]) -> NDArray[np.int64]:
        """`number_of` each value. Answers are remembered by function, so give the same one each time."""
        return self.vocabulary.answers(number_of, self.codes)


class Vocabularies:
    """Shared by one reader's batches until it is full."""

    def __init__(self) -> None:
        self.src_ip, self.dst_ip = Vocabulary(addresses), Vocabulary(addresses)
        self.dst_port: Vocabulary[int | None] = Vocabulary()
        self.signature = Vocabulary(texts)

    @property
    def is_full(self) -> bool:
        return (
            sum(own.bytes for own in (self.src_ip, self.dst_ip, self.dst_port, self.signature)) > LIMIT_BYTES
        )
