"""Counts how often each key comes in each cell, as integers in arrays until the totals are needed."""

import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import count, islice, pairwise
from operator import itemgetter
from struct import pack_into
from typing import Any

import numpy as np
from numpy.typing import NDArray

_CODE_BITS = 32


def numbers_of(keys: Sequence[Hashable], numbers: Mapping[Any, int]) -> NDArray[np.int64]:
    """Each key's number. `itemgetter` and `pack` take a third less time than `map` and `fromiter`."""
    found = itemgetter(*keys)(numbers) if len(keys) > 1 else [numbers[key] for key in keys]
    packed = bytearray(8 * len(keys))
    pack_into(f"{len(keys)}q", packed, 0, *found)
    return np.frombuffer(packed, np.int64)


class KeyCounts:
    """A key of None is counted like any other."""

    def __init__(self) -> None:
        self._codes: defaultdict[Any, int] = defaultdict(count().__next__)
        self._pairs: list[NDArray[np.int64]] = []
        self._repeats: list[tuple[NDArray[np.int64], NDArray[np.int64]]] = []
        self.bytes = 0
        """Roughly how much memory is held."""

    def add(
        self,
        keys: Sequence[Hashable],
        rows: NDArray[np.intp],
        cells: NDArray[np.int64],
        counts: NDArray[np.int64],
    ) -> None:
        """Count `keys[rows]`; `cells` and `counts` have an entry for each of the rows."""
        known = len(self._codes)
        if keys[0] == keys[-1] and keys.count(keys[0]) == len(keys):
            pairs = cells << _CODE_BITS | self._codes[keys[0]]
        else:
            pairs = cells << _CODE_BITS | numbers_of(keys, self._codes)[rows]
        self._pairs.append(pairs)
        if (repeated := counts > 1).any():
            self._repeats.append((pairs[repeated], counts[repeated] - 1))
        new_keys = islice(reversed(self._codes), len(self._codes) - known)
        self.bytes += pairs.nbytes + sum(map(sys.getsizeof, new_keys))

    def by_cell(self, limit: int = sys.maxsize) -> Iterator[tuple[int, dict[Any, int], bool]]:
        """Each cell with its counts, and whether they were cut to the `limit` most frequent."""
        if not self._pairs:
            return
        pairs, counts = np.unique(np.concatenate(self._pairs), return_counts=True)
        for repeated, more in self._repeats:
            np.add.at(counts, np.searchsorted(pairs, repeated), more)
        cells = pairs >> _CODE_BITS
        keys = np.fromiter(self._codes, object, len(self._codes))[pairs - (cells << _CODE_BITS)]
        starts = np.flatnonzero(np.diff(cells, prepend=-1))
        for cell, (start, end) in zip(
            cells[starts].tolist(), pairwise([*starts.tolist(), len(pairs)]), strict=True
        ):
            is_cut = end - start > limit
            kept = start + np.argpartition(-counts[start:end], limit)[:limit] if is_cut else slice(start, end)
            yield cell, dict(zip(keys[kept].tolist(), counts[kept].tolist(), strict=True)), is_cut
