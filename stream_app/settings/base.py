"""The building blocks of every settings section."""

import json
import re
from typing import Annotated, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from stream_app.times import SECONDS_PER_UNIT


class Section(BaseModel):
    """A table of the settings file, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, hide_input_in_errors=True)


def _seconds(value: object) -> int:
    text = str(value).lower().replace(" ", "")
    if not re.fullmatch(r"(\d+[dhms])+", text):
        raise ValueError(f'"{value}" is not a duration; write one such as "30s", "5m", "1h30m" or "7d"')
    return sum(int(amount) * SECONDS_PER_UNIT[unit] for amount, unit in re.findall(r"(\d+)(\w)", text))


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f'"{name}" is not a time zone; use a name such as "Europe/Berlin"') from None
    return name


def _listed(value: object) -> object:
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.startswith('["') else [part.strip() for part in value.split(",")]


Seconds = Annotated[int, BeforeValidator(_seconds)]
"""Written as "5m", held as whole seconds. Give a field of this type a name in `_s` and an alias without."""

TimeZoneName = Annotated[str, AfterValidator(_known_zone)]

KafkaName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")]

Item = TypeVar("Item")
Listed = Annotated[list[Item], BeforeValidator(_listed)]
"""A list that a variable can give as `a,b` as well as `["a", "b"]`."""
