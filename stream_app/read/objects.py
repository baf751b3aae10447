"""Gets at the fields of decoded JSON, whose types cannot be trusted."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert, defstruct, json

from stream_app.read.values import Unreadable

Record = dict[str, Any]
Scalar = str | int | None
"""Producers differ in whether they put quotes round a number."""
Shape = TypeVar("Shape", bound=Struct)


def shaped(record: Record, shape: type[Shape]) -> Shape:
    """The fields that a struct names. Raises `Unreadable`."""
    try:
        return convert(record, shape, strict=False)
    except ValidationError as error:
        raise Unreadable(f"a field has a wrong value: {str(error)!r:.200}") from None


def decoder(shape: type[Shape], refusing: Iterable[str]) -> Callable[[bytes], Shape]:
    """Decodes a record straight to a struct, unless it has one of the paths that mark another format."""
    keys = {key for path in refusing for key in (path, path.partition(".")[0])} - set(shape.__struct_fields__)
    usable = sorted(key for key in keys if key.isprintable() and not {*key} & {*'"\\'})
    names = {f"refused_{number}": key for number, key in enumerate(usable)}
    fields: list[Any] = [(name, None, None) for name in names]
    stricter = defstruct(shape.__name__, fields, bases=(shape,), rename=names, gc=False)
    decode: Callable[[bytes], Any] = json.Decoder(stricter).decode
    return decode


def nested(record: Record, path: str) -> Any:
    """The value at a dotted path, whether the record nests its keys, dots them or does both."""
    if path in record:
        return record[path]
    head, dot, rest = path.partition(".")
    while dot:
        inner = record.get(head)
        if type(inner) is dict and (found := nested(inner, rest)) is not None:
            return found
        step, dot, rest = rest.partition(".")
        head = f"{head}.{step}"
    return None


def as_text(value: Any) -> str | None:
    """A list stands for its first item, and an object for its name."""
    if type(value) is str:
        return value.strip() or None
    if value is None:
        return None
    if type(value) is list and value:
        value = value[0]
    if type(value) is dict:
        value = value.get("name") or value.get("hostname") or value.get("ip")
    return str(value).strip() or None if type(value) in (str, int, float) else None
