"""Writes the JSON Schemas in this folder from the classes that Sitcast uses: python schemas/generate.py"""

import ast
import inspect
import json
import sys
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from stream_app.read.event import Action, Kind, Severity
from stream_app.records import AlertRecord, ForecastRecord, RejectedRecord
from stream_app.summary import Summary


class NativeEvent(Struct):
    """Sitcast's own form of a firewall or IDS event. Other fields are allowed, and not read."""

    time: str | float
    """ISO 8601, or epoch seconds."""
    kind: Kind = "ids"
    action: Action | None = None
    """Without it, a firewall event weighs as denied and a detection as allowed."""
    severity: Severity = "low"
    src_ip: str | None = None
    dst_ip: str | None = None
    dst_port: Annotated[int, Meta(ge=0, le=65535)] | None = None
    protocol: str | None = None
    signature: str | None = None
    sensor: str | None = None
    zone: str | None = None
    """Takes precedence over the configured networks."""
    count: Annotated[int, Meta(ge=1)] = 1
    """How many events the record stands for."""


SHAPES: dict[str, type[Struct]] = {
    "event": NativeEvent,
    "forecast": ForecastRecord,
    "alert": AlertRecord,
    "rejected": RejectedRecord,
    "summary": Summary,
}


def schema_of(shape: type[Struct]) -> dict[str, Any]:
    _, parts = msgspec.json.schema_components([shape], ref_template="#/$defs/{name}")
    for name, part in parts.items():
        for field, description in _descriptions(getattr(sys.modules[shape.__module__], name)).items():
            part["properties"][field]["description"] = description
    root = parts.pop(shape.__name__)
    # The address only names the dialect; validators do not fetch it.
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **root, "$defs": parts}


def _descriptions(shape: type) -> dict[str, str]:
    """The strings that follow the fields in the source, which Python does not keep."""
    found = {}
    for statement, after in pairwise(ast.parse(inspect.getsource(shape)).body[0].body):  # type: ignore[attr-defined]
        match statement, after:
            case ast.AnnAssign(target=ast.Name(id=field)), ast.Expr(value=ast.Constant(value=str(text))):
                found[field] = " ".join(text.split())
    return found


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for name, shape in SHAPES.items():
        (folder / f"{name}.schema.json").write_text(json.dumps(schema_of(shape), indent=2) + "\n")
