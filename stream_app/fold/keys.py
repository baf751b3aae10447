"""Counts how often each key comes in each cell, as integers in arrays until the totals are needed."""

import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stream_app.fold.totals import add_counts
from stream_app.read.vocabulary import Column, Vocabulary

_CODE_BITS = 32


class KeyCounts:
    """A key of None is counted like any other."""

    def __init__(self) -> None:
        self._vocabulary: Vocabulary[Any] | None = None
        self._pairs: list[NDArray[np.int64]] = []
        self._repeats: list[tuple[NDArray[np.int64], NDArray[np.int64]]] = []
        self.bytes = 0
        """Roughly how much memory is held, apart from the vocabulary."""

    def accepts(self, keys: Column[Any]) -> bool:
        """Codes of two vocabularies cannot be counted together."""
        return self._vocabulary in (None, keys.vocabulary)

    def add(self, keys: Column[Any], cells: NDArray[np.int64], counts: NDArray[np.int64]) -> None:
        self._vocabulary = keys.vocabulary
        pairs = cells << _CODE_BITS | keys.codes
        self._pairs.append(pairs)
        if (repeated := counts > 1).any():
            self._repeats.append((pairs[repeated], counts[repeated] - 1))
        self.bytes += pairs.nbytes

    def by_cell(self, limit: int = sys.maxsize) -> Iterator[tuple[int, dict[Any, int], bool]]:
        """Each cell with its counts, and whether they were cut to the `limit` most frequent."""
        if self._vocabulary is None:
            return
        pairs, counts = np.unique(np.concatenate(self._pairs), return_counts=True)
        for repeated, more in self._repeats:
            np.add.at(counts, np.searchsorted(pairs, repeated), more)
        cells = pairs >> _CODE_BITS
        codes, key_of = pairs - (cells << _CODE_BITS), self._vocabulary.values.__getitem__
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        for cell, (start, end) in zip(
            cells[starts].tolist(), pairwise([*starts.tolist(), len(pairs)]), strict=True
        ):
            is_cut = end - start > limit
            kept = start + np.argpartition(-counts[start:end], limit)[:limit] if is_cut else slice(start, end)
            counted = list(zip(map(key_of, codes[kept].tolist()), counts[kept].tolist(), strict=True))
            found = dict(counted)
            if len(found) < len(counted):  # a key came in two spellings
                add_counts(found := {}, counted)
            yield cell, found, is_cut
