"""Splunk's HTTP Event Collector."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct, field

from stream_app.forward.formats import FORMATS, facts
from stream_app.forward.sinks.base import Change, Verdict
from stream_app.forward.sinks.http import HttpSink, Reply
from stream_app.records import AlertRecord
from stream_app.settings.sinks import SplunkSettings
from stream_app.times import epoch_s

SUCCESS, NO_DATA = 0, 5
# The other codes that come with HTTP 400, such as a wrong index, are faults of the set-up.
BAD_EVENT_CODES = (6, 12, 13, 15)


class Answer(Struct):
    code: int | None = None
    text: str = "not an answer from Splunk"
    bad_event: int | None = field(default=None, name="invalid-event-number")


class Splunk(HttpSink[SplunkSettings]):
    batch_size = 100
    token_scheme = "Splunk"

    async def send(self, changes: Sequence[Change]) -> list[Verdict]:
        reply, answer = await self._post(b"\n".join(self._event(change.alert) for change in changes))
        if reply.ok and answer.code == SUCCESS:
            return [None] * len(changes)
        refused = reply.status == 400 and answer.code in BAD_EVENT_CODES
        failure = self.failure(reply, answer.text, refused)
        if refused and answer.bad_event is not None and 0 <= answer.bad_event < len(changes):
            # Splunk has taken the events before the bad one, and has not looked at those after it.
            return [*[None] * answer.bad_event, str(failure)]
        raise failure

    async def probe(self) -> str:
        """Splunk checks the token before it finds that there is no data."""
        reply, answer = await self._post(b"")
        if answer.code not in (SUCCESS, NO_DATA):
            raise self.failure(reply, answer.text)
        return "the collector accepts the token"

    async def _post(self, body: bytes) -> tuple[Reply, Answer]:
        given = "/services/collector" in self.url.path
        reply = await self.request(
            "POST", self.url if given else self.endpoint("/services/collector/event"), body
        )
        return reply, reply.decoded(Answer) or Answer()

    def _event(self, alert: AlertRecord) -> bytes:
        options = self.options
        envelope = {
            "time": epoch_s(alert.time),
            "source": self.settings.name,
            "sourcetype": options.sourcetype or f"sitcast:{options.format}",
            "index": options.index,
        }
        return msgspec.json.encode(facts.pruned(envelope) | {"event": FORMATS[options.format](alert)})
