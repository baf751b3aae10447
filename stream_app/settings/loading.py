"""Merges the settings file with the environment, and explains what is wrong with them."""

import os
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stream_app.errors import UserError
from stream_app.settings.base import Section
from stream_app.settings.root import Settings

DEFAULT_FILE = Path("sitcast.toml")
PREFIX = "SITCAST_"
CONFIG_VARIABLE = "SITCAST_CONFIG"


def load_settings(path: Path | None = None) -> Settings:
    """Read `path`, or `./sitcast.toml` if there is one; `SITCAST_SECTION__KEY` variables override it."""
    if path is None and DEFAULT_FILE.exists():
        path = DEFAULT_FILE
    values = _read_file(path) if path else {}
    for variable, text in sorted(os.environ.items()):
        if variable.startswith(PREFIX) and variable != CONFIG_VARIABLE:
            _override(values, variable.removeprefix(PREFIX).lower().split("__"), text)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        origin = f"{path} or the {PREFIX}* variables" if path else f"the {PREFIX}* variables"
        raise UserError(
            "\n  ".join([f"Wrong settings in {origin}:", *map(_explain, error.errors())])
        ) from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except ValueError as error:
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}.") from None


def _override(table: dict[str, Any], keys: list[str], text: str) -> None:
    # Variables are upper case, whereas a zone or sink can be named in any case.
    key = next((known for known in table if known.lower() == keys[0]), keys[0])
    if len(keys) == 1:
        table[key] = text
        return
    if not isinstance(table.get(key), dict):
        table[key] = {}
    _override(table[key], keys[1:], text)


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{key}: {problem['msg'].removeprefix('Value error, ')}"
    nearest = get_close_matches(key, list(_keys(Settings)), n=1, cutoff=0.8)
    if nearest and _variable(key) in os.environ:
        return f"{_variable(key)}: unknown variable; did you mean {_variable(nearest[0])}?"
    return f"{key}: unknown key; " + (f"did you mean {nearest[0]}?" if nearest else "see docs/settings.md")


def _variable(key: str) -> str:
    return PREFIX + key.replace(".", "__").upper()


def _keys(section: type[Section], prefix: str = "") -> Iterator[str]:
    for name, field in section.model_fields.items():
        key = prefix + (field.alias or name)
        yield key
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from _keys(field.annotation, f"{key}.")
