"""The bulk API of Elasticsearch and OpenSearch."""

import re
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct

from stream_app.forward.formats import FORMATS
from stream_app.forward.sinks.base import Change, Unavailable, Verdict
from stream_app.forward.sinks.http import HttpSink, Reply, as_text
from stream_app.records import AlertRecord
from stream_app.settings.sinks import ElasticsearchSettings

ALREADY_THERE = 409
# These come with status 400 like a bad document, but no document would fare better.
SET_UP_ERRORS = re.compile(
    r"^(index_closed|invalid_index_name|validation)_exception"
    r"|^illegal_argument_exception: (no write index|pipeline with id)"
)

# By field name, so that one template serves every format and no first value decides a type.
FIELD_TYPES = {
    "date": r"@timestamp|time|opened|start|end|.+_time",
    "double": r"situation|threshold|probability|share|usual_events|risk_score|p\d0",
    "ip": r"ip",
    "text": r"message|summary",
}
MAPPINGS = {
    "date_detection": False,
    "dynamic_templates": [
        *(
            {kind: {"match_pattern": "regex", "match": f"^({names})$", "mapping": {"type": kind}}}
            for kind, names in FIELD_TYPES.items()
        ),
        {"words": {"match_mapping_type": "string", "mapping": {"type": "keyword", "ignore_above": 1024}}},
    ],
}


class Item(Struct):
    status: int
    error: Any = ""


class Answer(Struct):
    items: list[dict[str, Item]] = []
    error: Any = ""


class Elasticsearch(HttpSink[ElasticsearchSettings]):
    batch_size = 200
    token_scheme = "ApiKey"
    _template_checked = False

    async def send(self, changes: Sequence[Change]) -> list[Verdict]:
        if self.options.template and not self._template_checked:
            await self._install_template()
        body = b"".join(self._action(change.alert) for change in changes)
        reply = await self.request(
            "POST", self.endpoint("/_bulk"), body, {"Content-Type": "application/x-ndjson"}
        )
        answer = reply.decoded(Answer) or Answer()
        if not reply.ok:
            raise self._failure(reply, answer.error)
        items = [item["create"] for item in answer.items if "create" in item]
        if len(items) != len(changes):
            raise Unavailable("the answer is not from the bulk API; check url")
        return self._verdicts(items, reply)

    async def probe(self) -> str:
        reply = await self.request("GET", self.endpoint("/"))
        # A user who may only write is known to the cluster, but may not ask about it.
        if reply.status == 403 and b"security_exception" in reply.body:
            return "the cluster accepts the credentials"
        if not reply.ok or b'"version"' not in reply.body:
            raise self.failure(reply, "no answer from Elasticsearch or OpenSearch")
        return "the cluster answers"

    def _action(self, alert: AlertRecord) -> bytes:
        action = {"create": {"_index": self.options.index, "_id": alert.id}}
        document = FORMATS[self.options.format](alert)
        assert isinstance(document, dict)
        return msgspec.json.Encoder().encode_lines([action, {"@timestamp": alert.time} | document])

    def _verdicts(self, items: list[Item], reply: Reply) -> list[Verdict]:
        """Up to the first item that is worth another try. Sending later ones again only gives 409."""
        verdicts: list[Verdict] = []
        for item in items:
            failure = self._failure(reply._replace(status=item.status), item.error)
            if item.status < 300 or item.status == ALREADY_THERE:
                verdicts.append(None)
            elif not isinstance(failure, Unavailable):
                verdicts.append(str(failure))
            elif verdicts:
                break
            else:
                raise failure
        return verdicts

    def _failure(self, reply: Reply, error: Any) -> Exception:
        if isinstance(error, dict):
            error = f"{error.get('type')}: {error.get('reason')}"
        detail = as_text(error)
        bad_document = reply.status == 400 and detail != ""
        return self.failure(reply, detail, bad_document and not SET_UP_ERRORS.search(detail))

    async def _install_template(self) -> None:
        """A template of the same name is the team's to keep."""
        url = self.endpoint(f"/_index_template/{self.options.index}")
        reply = await self.request("GET", url)
        if reply.status == 404:
            template = {
                "index_patterns": [self.options.index],
                "priority": 150,
                "template": {"mappings": MAPPINGS},
            }
            reply = await self.request("PUT", url, msgspec.json.encode(template))
        if reply.status in (400, 403):
            from structlog import get_logger  # slow to import, and `check` never gets here

            # A user who may only write is no reason to hold alerts back.
            get_logger().warning(
                "Could not install the index template; install one, or set template = false",
                index=self.options.index,
                status=reply.status,
            )
        elif not reply.ok:
            raise Unavailable(
                f"cannot install the index template: {self.failure(reply)}", reply.retry_after_s
            )
        self._template_checked = True
