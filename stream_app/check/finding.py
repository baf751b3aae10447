"""One line of a check's result."""

from typing import Literal, NamedTuple

Status = Literal["ok", "warning", "FAILED"]
"""A warning deserves a look. A failure means that events or alerts are, or will be, lost."""


class Finding(NamedTuple):
    status: Status
    subject: str
    message: str
