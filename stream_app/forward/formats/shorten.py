"""Makes an alert smaller, for a receiver with a size limit."""

from collections.abc import Iterator

from msgspec.structs import replace

from stream_app.forward.formats import facts
from stream_app.records import AlertRecord, Contributor


def ever_shorter(alert: AlertRecord) -> Iterator[AlertRecord]:
    """The whole alert, then ever less of its lists and log text. What identifies it is never cut."""
    yield alert
    for entries, characters in [(5, 500), (3, 200), (1, 200), (0, 100)]:
        yield _shortened(alert, entries, characters)


def _shortened(alert: AlertRecord, entries: int, characters: int) -> AlertRecord:
    def cut(text: str) -> str:
        return text if len(text) <= characters else text[: characters - 1] + "…"

    def first(parties: list[Contributor]) -> list[Contributor]:
        return [replace(party, value=cut(party.value)) for party in parties[:entries]]

    top = facts.contributors(alert)
    return replace(
        alert,
        summary=cut(alert.summary),
        new_signatures=[cut(signature) for signature in alert.new_signatures[:entries]],
        contributors=replace(
            top,
            sources=first(top.sources),
            targets=first(top.targets),
            ports=first(top.ports),
            signatures=first(top.signatures),
        ),
        # A filter with a part missing would find the wrong events.
        search=alert.search if entries else None,
    )
