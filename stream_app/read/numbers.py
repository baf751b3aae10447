"""A column of numbers as spreadsheets write them, with either decimal mark."""

import math
import re

from stream_app.read.sheets import Sheet
from stream_app.read.values import ABSENT, quoted

_GROUPING = re.compile(r"[ '\u2019\xa0\u202f](?=\d{3})")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_GROUPED_BY = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}
_OTHER = {".": ",", ",": "."}
_LARGEST = 1e18


def read_numbers(sheet: Sheet, name: str) -> list[float]:
    """NaN where a cell is empty or says that there is no value."""
    cells = [_GROUPING.sub("", cell).replace("\u2212", "-") for cell in sheet.column(name)]
    mark = sheet.layout.decimal or _decimal_mark(cells, sheet)
    numbers = []
    for row, cell in enumerate(cells):
        whole, point, fraction = cell.partition(mark)
        if _OTHER[mark] in whole and _GROUPED_BY[_OTHER[mark]].fullmatch(whole):
            whole = whole.replace(_OTHER[mark], "")
        plain = f"{whole}.{fraction}" if point else whole
        if cell in ABSENT:
            numbers.append(math.nan)
        elif _OTHER[mark] in whole or not _NUMBER.fullmatch(plain):
            raise sheet.error(
                row, f"the value {quoted(cell)} is not a number with {mark!r} as its decimal mark"
            )
        elif abs(float(plain)) > _LARGEST:
            raise sheet.error(row, f"the value {quoted(cell)} is beyond the limit of {_LARGEST:g}")
        else:
            numbers.append(float(plain))
    return numbers


def _decimal_mark(cells: list[str], sheet: Sheet) -> str:
    """The mark that some cell proves. `1,234` proves nothing, and nor does `1.234` between semicolons."""
    doubtful = None
    for row, cell in enumerate(cells):
        mark = max(".,", key=cell.rfind)
        if mark not in cell:
            continue
        if not _GROUPED_BY[mark].fullmatch(cell):
            return mark
        if cell.count(mark) > 1:
            return _OTHER[mark]
        if doubtful is None and (mark == "," or sheet.header.separator == ";"):
            doubtful = row
    if doubtful is not None:
        raise sheet.error(
            doubtful,
            f"the mark in {quoted(cells[doubtful])} could stand before decimals or between thousands; "
            'set decimal = "," or "." in a [layouts.NAME] table of the settings',
        )
    return "."
