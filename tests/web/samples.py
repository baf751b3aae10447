"""Records for the tests of both pages."""

import msgspec

from stream_app.fold.situation import level_of
from stream_app.records import (
    AlertRecord,
    Contributor,
    Contributors,
    ForecastRecord,
    ForecastStep,
    ModelStatus,
    Search,
)
from stream_app.times import iso

START_S = 1_700_000_100
WINDOW_S = 300
MARKUP = '</script><img src=x onerror="window.ran=1"><a href="/x">a</a><b>$x$ %{y} &amp; #?/..'

encode = msgspec.json.encode


def at(window):
    return START_S + window * WINDOW_S


def made_of(text):
    one = [Contributor(text, 7, 0.75)]
    return Contributors(sources=one, targets=one, ports=one, signatures=one)


def forecast(zone="dmz", window=0, situation=30.0, expects=30.0, p_breach=0.0, **fields):
    steps = [
        ForecastStep(iso(at(window + n)), expects - 5, expects, expects + 5, p_breach) for n in (1, 2, 3)
    ]
    usual = {
        "id": f"{zone}/{iso(at(window))}",
        "window_start": iso(at(window)),
        "window_end": iso(at(window + 1)),
        "events": 10,
        "level": level_of(situation),
        "threshold": 80.0,
        "forecast": steps,
        "contributors": made_of("192.0.2.1"),
        "model": ModelStatus(warming_up=False, relative_error=0.7, state="ok"),
    }
    return ForecastRecord(zone=zone, situation=situation, **(usual | fields))


def alert(zone="dmz", state="open", window=0, opened=0, **fields):
    usual = {
        "id": f"{zone}/{opened}/{window}/{state}",
        "incident": f"{zone}/{opened}",
        "kind": "threshold",
        "severity": "high",
        "summary": f"{zone} is {state}.",
    }
    times = {"time": iso(at(window + 1)), "opened": iso(at(opened + 1))}
    return AlertRecord(zone=zone, state=state, **(times | usual | fields))


def alert_with_markup(zone, **fields):
    """Every field that can hold log text does."""
    search = Search(iso(at(0)), iso(at(1)), {MARKUP: [MARKUP]})
    texts = {"summary": MARKUP, "new_signatures": [MARKUP], "likely_timezone": MARKUP}
    return alert(zone, contributors=made_of(MARKUP), search=search, **texts, **fields)
