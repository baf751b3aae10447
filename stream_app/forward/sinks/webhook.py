"""One HTTP POST for each alert."""

import asyncio
from collections.abc import Sequence
from urllib.parse import quote

from stream_app.forward.formats import render
from stream_app.forward.sinks.base import Change, Unavailable, Verdict, explain
from stream_app.forward.sinks.http import HttpSink
from stream_app.settings.sinks import WebhookSettings

FINAL_STATUSES = (400, 409, 422)


class Webhook(HttpSink[WebhookSettings]):
    batch_size = 1

    async def send(self, changes: Sequence[Change]) -> list[Verdict]:
        alert = changes[0].alert
        headers = {"Idempotency-Key": quote(alert.id, safe="/:")}
        if self.options.format == "cef":
            headers["Content-Type"] = "text/plain; charset=utf-8"
        reply = await self.request("POST", self.url, render(alert, self.options.format), headers)
        if not reply.ok:
            # The body is not quoted: an error page often repeats the path, which can be the secret.
            raise self.failure(reply, refused=reply.status in FINAL_STATUSES)
        return [None]

    async def probe(self) -> str:
        """Only connects, since any request at all may set a webhook off."""
        try:
            connecting = asyncio.open_connection(self.url.raw_host, self.url.port, ssl=self.tls)
            _, writer = await asyncio.wait_for(connecting, self.options.timeout_s)
        except OSError as error:
            raise Unavailable(explain(error)) from None
        writer.transport.abort()
        return "connected; `sitcast forward --test` also tries the path and credentials"
