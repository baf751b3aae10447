"""Logs whose columns are named by a line in the file: Zeek's TSV and AWS VPC flow logs."""

import re
from collections.abc import Sequence

from stream_app.read.batch import Batch, Outcome
from stream_app.read.formats import vpc_flow, zeek
from stream_app.read.origin import Origin
from stream_app.read.reader import text_of
from stream_app.read.values import Unreadable

_ZEEK_HEADER = re.compile(r"#(?:separator |fields\t)")
_FLOW_HEADER = re.compile(r"(?=.*\b(?:srcaddr|log[-_]status)\b)[a-z_-]+(?: [a-z_-]+)+$")


def begins_with_header(line: bytes) -> bool:
    text = line.decode(errors="replace").strip()
    return bool(_ZEEK_HEADER.match(text) or _FLOW_HEADER.match(text))


class HeadedLog:
    """Follows the latest header, since rotated files are often joined."""

    def __init__(self) -> None:
        self._format = zeek.NAME
        self._fields: list[str] = []

    def read(self, lines: Sequence[bytes], batch: Batch, origin: Origin) -> None:
        for row, line in enumerate(lines):
            own = Origin(origin.clock, origin.arrival, format=self._format)
            try:
                batch.add(row, self._line(text_of(line), own), own)
            except Unreadable as problem:
                batch.reject(row, problem, own)

    def _line(self, text: str, origin: Origin) -> Outcome:
        if text.startswith("#fields\t"):
            self._format, self._fields = zeek.NAME, text.split("\t")[1:]
        elif _FLOW_HEADER.match(text):
            self._format, self._fields = vpc_flow.NAME, text.replace("_", "-").split()
        elif not text.startswith("#"):
            return self._row(text, origin)
        origin.format = self._format
        return None

    def _row(self, text: str, origin: Origin) -> Outcome:
        cells = text.split("\t" if self._format == zeek.NAME else None)
        if len(cells) != len(self._fields):
            raise Unreadable(f"the row has {len(cells)} fields and the header {len(self._fields)}")
        record = {name: cell for name, cell in zip(self._fields, cells, strict=True) if cell != "-"}
        return (
            zeek.read(record, origin) if self._format == zeek.NAME else vpc_flow.read_fields(record, origin)
        )
