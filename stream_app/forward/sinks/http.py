"""What the sinks that speak HTTP share: signing in, and what a status means."""

import time
from base64 import b64encode
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import responses
from typing import Any, ClassVar, NamedTuple, TypeVar

import aiohttp
import msgspec
from yarl import URL

from stream_app.errors import UserError
from stream_app.forward.formats.facts import VERSION
from stream_app.forward.sinks.base import Refused, Sink, Unavailable, explain
from stream_app.forward.sinks.tls import tls_context
from stream_app.settings import Settings
from stream_app.settings.sinks import HttpSinkSettings

Options = TypeVar("Options", bound=HttpSinkSettings)
Shape = TypeVar("Shape")

REPLY_LIMIT_BYTES = 4 * 2**20
QUOTE_LIMIT = 300
TOO_LARGE = 413
ADVICE = {
    **dict.fromkeys(
        [301, 302, 303, 307, 308], "; redirects are not followed, so set url to the final address"
    ),
    **dict.fromkeys([401, 403], "; check the credentials and their rights"),
    **dict.fromkeys([404, 405], "; check url"),
}


class Reply(NamedTuple):
    status: int
    body: bytes
    retry_after_s: float

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def decoded(self, shape: type[Shape]) -> Shape | None:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (ValueError, RecursionError):
            return None


class HttpSink(Sink[Options]):
    token_scheme: ClassVar[str] = "Bearer"

    def __init__(self, options: Options, settings: Settings) -> None:
        super().__init__(options, settings)
        self.url = _checked(options.url.get_secret_value())
        if self.url.scheme == "http" and (options.ca_file or options.cert_file):
            raise UserError("ca_file and cert_file need a url that begins with https://")
        self.tls = tls_context(options) if self.url.scheme == "https" else None
        self._session: aiohttp.ClientSession | None = None
        self._headers()

    async def request(
        self, method: str, url: URL, body: bytes | None = None, headers: dict[str, str] | None = None
    ) -> Reply:
        if self._session is None:
            self._session = aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(self.options.timeout_s))
        try:
            async with self._session.request(
                method,
                url.with_user(None),
                data=body,
                headers={"Content-Type": "application/json"} | (headers or {}) | self._headers(),
                ssl=self.tls or True,
                allow_redirects=False,  # A redirect would take the token and the alerts elsewhere.
            ) as response:
                content = bytearray()
                while len(content) < REPLY_LIMIT_BYTES and (chunk := await response.content.readany()):
                    content += chunk
                return Reply(
                    response.status, bytes(content), _seconds(response.headers.get("Retry-After", ""))
                )
        except (aiohttp.ClientError, OSError) as error:
            raise Unavailable(explain(error)) from None

    def failure(self, reply: Reply, detail: str = "", refused: bool = False) -> Refused | Unavailable:
        """Only a fault in the alerts themselves is final. All else can be put right, so it is tried again."""
        reason = f"HTTP {reply.status} {responses.get(reply.status, '')}".strip()
        if detail:
            reason += f" ({self.quoted(detail)})"
        if refused or reply.status == TOO_LARGE:
            return Refused(reason)
        return Unavailable(reason + ADVICE.get(reply.status, ""), reply.retry_after_s)

    def quoted(self, text: str) -> str:
        """A receiver's words, without any secret that it has echoed."""
        options = self.options
        given = [options.token, options.password, *options.headers.values()]
        secrets = [secret.get_secret_value().strip() for secret in given if secret is not None]
        secrets += [
            self._authorization().partition(" ")[2],
            self.url.password or "",
            *self.url.query.values(),
        ]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            text = text.replace(secret, "***")
        return "".join(filter(str.isprintable, text[:QUOTE_LIMIT]))

    def endpoint(self, path: str) -> URL:
        """`path` under the configured address, which may already end with it."""
        base = self.url.path.rstrip("/").removesuffix(path)
        return self.url.with_path(base + path, keep_query=True)

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    def _headers(self) -> dict[str, str]:
        """Made for each request, so that a rotated secret file takes effect without a restart."""
        headers = {"User-Agent": f"sitcast/{VERSION}"}
        if authorization := self._authorization():
            headers["Authorization"] = authorization
        headers |= {name: value.get_secret_value().strip() for name, value in self.options.headers.items()}
        if not all(value.isprintable() for value in headers.values()):
            raise UserError("the token or a header has a line break or control character in it; remove that")
        return headers

    def _authorization(self) -> str:
        options = self.options
        if options.token is not None:
            return f"{self.token_scheme} {options.token.get_secret_value().strip()}"
        user = options.username or self.url.user
        password = self.url.password if options.password is None else options.password.get_secret_value()
        return "Basic " + b64encode(f"{user}:{password or ''}".encode()).decode() if user else ""


def as_text(value: Any) -> str:
    """Text as it is, and anything else as JSON."""
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()


def _checked(text: str) -> URL:
    with suppress(ValueError):
        url = URL(text.strip())
        if url.scheme in ("http", "https") and url.host and url.host.encode("idna"):
            return url
    raise UserError("url must look like https://host:port/path")


def _seconds(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    try:
        if retry_after.isdecimal():
            return float(retry_after)
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except (ValueError, OverflowError):
        return 0
