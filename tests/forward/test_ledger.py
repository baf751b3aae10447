import time
from types import SimpleNamespace

import pytest

from stream_app.errors import UserError
from stream_app.forward.ledger import RESOLVED_KEPT_S, Ledger
from stream_app.settings.sinks import BaseSinkSettings
from stream_app.times import iso
from tests.forward.alerts import START_S, alert


def ledger(saved={}, sink="siem", **filters):  # noqa: B006
    made = Ledger(sink, BaseSinkSettings(**filters))
    made.restore(SimpleNamespace(key=key, value=value, topic="t", offset=0) for key, value in saved.items())
    return made


def delivered(book, *alerts):
    due = [change.alert for change in book.plan(alerts) if change]
    for one in due:
        book.note(one)
    return [one.id for one in due]


@pytest.mark.parametrize(
    ("filters", "unwanted"),
    [
        ({}, {"historic": True}),
        ({"min_severity": "high"}, {"severity": "medium"}),
        ({"kinds": ["forecast"]}, {"kind": "surge"}),
        ({"zones": ["dm*"]}, {"zone": "office"}),
        ({"since": iso(START_S)}, {"time": iso(START_S - 1)}),
    ],
)
def test_filters(filters, unwanted):
    assert delivered(ledger(**filters), alert("no", **unwanted), alert("yes")) == ["yes/0"]


def test_history_can_be_asked_for():
    assert delivered(ledger(historic=True), alert(historic=True)) == ["i/0"]


def test_a_sink_hears_an_incident_from_its_first_match_to_its_end_and_only_once():
    incident = [
        alert(step=0, severity="low"),
        alert(step=1, severity="high"),
        alert(step=2, severity="low", kind="surge"),
        alert(step=3, severity="low", state="resolved"),
    ]
    book = ledger(min_severity="high", kinds=["forecast"])
    assert delivered(book, *incident[:2], *incident) == ["i/1", "i/2", "i/3"]
    assert delivered(book, *incident) == []
    assert book.open_alerts() == []


def test_a_resolution_arrives_after_a_restart_with_stricter_filters():
    before = ledger()
    delivered(before, alert())
    rest = [alert(), alert(step=1, state="resolved")]
    assert delivered(ledger(before.unsaved, min_severity="critical"), *rest) == ["i/1"]
    assert delivered(ledger(before.unsaved, sink="other"), *rest) == ["i/0", "i/1"]


def test_planning_alone_marks_nothing_as_delivered():
    book = ledger()
    assert book.plan([alert()]) == book.plan([alert()]) != [None]


def test_only_resolved_incidents_are_forgotten():
    book = ledger()
    delivered(book, alert("open"), alert("over", state="resolved"))
    book.forget_old(time.time() + RESOLVED_KEPT_S + 1)
    assert delivered(ledger(book.unsaved), alert("open"), alert("over", state="resolved")) == ["over/0"]


def test_a_stored_entry_of_schema_1_opens():
    stored = b'{"schema":1,"ids":["i/0"],"latest_s":1772359500.0,"open_alert":null,"written_s":1772359501.5}'
    assert delivered(ledger({b"siem/i": stored}), alert(), alert(step=1)) == ["i/1"]


def test_an_entry_of_a_later_release_is_refused():
    with pytest.raises(UserError, match="later release"):
        ledger({b"siem/i": b'{"schema":2}'})
