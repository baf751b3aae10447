"""Against a stand-in. `opensearch_check.py` runs the same sink against the real server."""

import json

import pytest

from stream_app.forward.sinks.base import Unavailable
from tests.forward.alerts import alert, send

ITEMS = {
    "again/0": {"status": 409, "error": {"type": "version_conflict_engine_exception"}},
    "bad/0": {"status": 400, "error": {"type": "mapper_parsing_exception", "reason": "failed to parse"}},
    "busy/0": {"status": 429, "error": {"type": "es_rejected_execution_exception"}},
    "closed/0": {"status": 400, "error": {"type": "index_closed_exception"}},
    "piped/0": {
        "status": 400,
        "error": {"type": "illegal_argument_exception", "reason": "pipeline with id [x] does not exist"},
    },
}


def cluster(template_status=404, most_documents=100):
    def answer(request):
        if request.path == "/_index_template/sitcast-alerts":
            return template_status if request.method == "GET" else 200, {}
        ids = [json.loads(line)["create"]["_id"] for line in request.body.splitlines()[::2]]
        if len(ids) > most_documents:
            return 413, ""
        return 200, {"items": [{"create": ITEMS.get(id, {"status": 201})} for id in ids]}

    return answer


async def test_each_item_of_a_200_has_its_own_verdict(stand_in):
    verdicts = await send(
        map(alert, ["new", "again", "bad"]), type="elasticsearch", url=stand_in(cluster()).url
    )
    assert verdicts == [None, None, "HTTP 400 Bad Request (mapper_parsing_exception: failed to parse)"]


@pytest.mark.parametrize("incident", ["busy", "closed", "piped"])
async def test_an_item_that_may_yet_succeed_waits(stand_in, incident):
    with pytest.raises(Unavailable, match="exception"):
        await send([alert(), alert(incident)], type="elasticsearch", url=stand_in(cluster()).url)


async def test_a_batch_that_is_too_large_is_split(stand_in):
    url = stand_in(cluster(most_documents=2)).url
    assert await send(map(alert, range(7)), type="elasticsearch", url=url) == [None] * 7


@pytest.mark.parametrize(("status", "methods"), [(404, "GET PUT POST"), (200, "GET POST"), (403, "GET POST")])
async def test_the_template_is_installed_first_if_missing_and_allowed(stand_in, status, methods):
    server = stand_in(cluster(template_status=status))
    await send([alert()], type="elasticsearch", url=server.url)
    assert [request.method for request in server.requests] == methods.split()


async def test_another_servers_200_is_no_delivery(stand_in):
    with pytest.raises(Unavailable, match="not from the bulk API"):
        await send([alert()], type="elasticsearch", url=stand_in().url)
