"""Passwords and tokens, which never show in a log, an error or a `repr`."""

import os
from pathlib import Path
from typing import Annotated

from pydantic import PlainValidator, SecretStr

from stream_app.errors import UserError


class _FileSecret(SecretStr):
    def get_secret_value(self) -> str:
        path = Path(super().get_secret_value())
        try:
            return path.read_text(encoding="utf-8-sig").rstrip("\r\n")
        except OSError as error:
            raise UserError(f"Cannot read the secret in {path}: {error.strerror}.") from None
        except ValueError:
            raise UserError(f"The secret in {path} is not UTF-8 text.") from None


class _VariableSecret(SecretStr):
    def get_secret_value(self) -> str:
        name = super().get_secret_value()
        if name not in os.environ:
            raise UserError(f"The settings take a secret from the variable {name}, which is not set.")
        return os.environ[name]


def _secret(value: object) -> SecretStr:
    match value:
        case SecretStr():
            return value
        case str():
            return SecretStr(value)
        case {"file": str(path), **others} if not others:
            return _FileSecret(path)
        case {"env": str(name), **others} if not others:
            return _VariableSecret(name)
    raise ValueError('give the secret in quotes, or as one of {file = "PATH"} and {env = "VARIABLE"}')


Secret = Annotated[SecretStr, PlainValidator(_secret)]
"""Written as text, `{file = "PATH"}` or `{env = "VARIABLE"}`; as a variable, `…__KEY` or `…__KEY__FILE`.

The file or variable is read by `get_secret_value()`, so only the command that uses a secret needs access.
"""
