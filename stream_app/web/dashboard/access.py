"""Who may see the dashboard."""

import base64
import hashlib
import hmac
from ipaddress import ip_address

from aiohttp import hdrs, web

from stream_app.errors import UserError
from stream_app.settings.dashboard import DashboardSettings

LEAST_TOKEN_LENGTH = 16
TOKEN_ADVICE = (
    f"Set dashboard.token, or SITCAST_DASHBOARD__TOKEN, to at least {LEAST_TOKEN_LENGTH} random characters, "
    "such as the output of `openssl rand -hex 24`."
)


class Gate:
    """With a token, lets in whoever has it. Without one, answers only to a loopback name."""

    def __init__(self, settings: DashboardSettings) -> None:
        self._digest = None
        if settings.token is not None:
            token = settings.token.get_secret_value()
            if len(token) < LEAST_TOKEN_LENGTH:
                raise UserError(f"The dashboard's token is too short. {TOKEN_ADVICE}")
            self._digest = _digest(token.encode())
        elif not _is_loopback(settings.host):
            raise UserError(
                f'On "{settings.host}" other machines could reach the dashboard, so it needs a token. '
                f"{TOKEN_ADVICE}"
            )

    def check(self, request: web.Request, public: bool) -> None:
        """Raise the refusal, if there is one. A `public` route needs no token."""
        if self._digest is None:
            # A web page can point its own name at 127.0.0.1, but cannot choose the Host header.
            if not _is_loopback(_without_port(request.headers.get(hdrs.HOST, ""))):
                raise web.HTTPForbidden(text="Use localhost or 127.0.0.1, or set dashboard.token.\n")
        elif not public and not hmac.compare_digest(_digest(_offered_token(request)), self._digest):
            raise web.HTTPUnauthorized(
                text="Give the dashboard's token as the password, with any user name.\n",
                headers={hdrs.WWW_AUTHENTICATE: 'Basic realm="Sitcast", charset="UTF-8"'},
            )


def _digest(token: bytes) -> bytes:
    """Digests are compared, so that the time taken does not even give away the length."""
    return hashlib.sha256(token).digest()


def _offered_token(request: web.Request) -> bytes:
    scheme, _, credentials = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    try:
        if scheme.lower() == "basic":
            return base64.b64decode(credentials).partition(b":")[2]
        return credentials.encode() if scheme.lower() == "bearer" else b""
    except ValueError:
        return b""


def _without_port(host: str) -> str:
    name, colon, port = host.rpartition(":")
    return (name if colon and port.isdigit() else host).removeprefix("[").removesuffix("]")


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
