import msgspec
import pytest
from playwright.async_api import expect

from stream_app import summary as shape
from stream_app.times import iso
from stream_app.web.report import write_report
from tests.web.charts import assert_no_markup_took_effect, axis_range, spot, trace
from tests.web.samples import MARKUP, alert, alert_with_markup, at, encode, forecast, made_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

ERRORS = {"sitcast": 1.0, "last_value": 2.0, "seasonal": 3.0, "ewma": 1.5}
REJECTED = shape.Accounting(
    lines=9,
    counted=0,
    ignored=0,
    rejected=9,
    events=0,
    rejections=[shape.RejectedCause("malformed", 9, [shape.Example("fw.log line 1", MARKUP, MARKUP)])],
)


def summary_of(forecasts, **fields):
    peaks = {}
    for record in forecasts:
        peaks[record.zone] = max(record.situation, peaks.get(record.zone, record.situation))
    figures = {"windows": 1, "events": 1, "threshold": 80, "incidents": 0, "relative_error": None}
    plain = shape.Summary(
        source="files",
        inputs=["fw.log"],
        warnings=[],
        start=forecasts[0].window_start if forecasts else None,
        end=forecasts[-1].window_end if forecasts else None,
        window_s=300,
        horizon=3,
        zone_days=1,
        accounting=shape.Accounting(lines=5, counted=5, ignored=0, rejected=0, events=5, rejections=[]),
        season_s=86_400,
        accuracy=[shape.StepScore(step, 10, ERRORS, 0.7 + step / 100) for step in (1, 2)],
        alerts=shape.AlertScore(
            incidents={}, threats_per_zone_day=0, forecasts=0, came_true=0, came_true_share=None
        ),
        labels=None,
        thresholds=[],
        zones=[
            shape.ZoneSummary(zone=zone, peak=top, coverage=None, **figures) for zone, top in peaks.items()
        ],
    )
    return msgspec.structs.replace(plain, **fields)


def one_label(label):
    times = {"start": iso(at(0)), "end": iso(at(20)), "caught_at": iso(at(1)), "threshold_at": iso(at(4))}
    episode = shape.EpisodeScore(zone=None, label=label, caught_by="forecast", lead_s=900, **times)
    return shape.LabelScore(
        episodes=1, caught=1, false_alerts=0, false_per_zone_day=0, median_lead_s=900, details=[episode]
    )


@pytest.fixture
def open_report(page, tmp_path):
    async def open_report(forecasts, alerts=(), **fields):
        if forecasts:
            for name, records in {"forecasts.jsonl": forecasts, "alerts.jsonl": alerts}.items():
                (tmp_path / name).write_bytes(b"".join(encode(record) + b"\n" for record in records))
        (tmp_path / "summary.json").write_bytes(encode(summary_of(forecasts, **fields)))
        write_report(tmp_path)
        await page.goto((tmp_path / "report.html").as_uri())

    return open_report


async def test_it_draws_the_run_and_its_scores_from_one_file(page, open_report):
    records = [forecast(window=window, situation=10 * window) for window in (0, 1, 2, 5, 6)]
    other = shape.ThresholdScore(
        threshold=60, current=False, incidents=37, per_zone_day=2, caught=1, false_per_zone_day=0.25
    )
    await open_report(records, [alert(window=1, opened=1)], labels=one_label("scan"), thresholds=[other])

    situation = await trace(page, "Situation")
    assert [value for _, value in situation] == [0, 10, 20, None, 50, 60, None]
    assert await axis_range(page, "xaxis") == ["2023-11-14 22:15:00", "2023-11-14 23:00:00"]
    assert (await trace(page, "Incident, high"))[0][0] == situation[1][0]
    assert await trace(page, "Last value", "#error") == [(1, 2), (2, 2)]
    assert await trace(page, "Sitcast", "#coverage") == [(1, 0.71), (2, 0.72)]
    await expect(page.locator("#headline")).to_contain_text("0.50×")  # noqa: RUF001
    await expect(page.get_by_role("row", name="scan any")).to_contain_text("15 min")
    await expect(page.get_by_role("row", name="60 37 2 1 of 1 0.25")).to_be_visible()
    await expect(page.get_by_role("alert")).to_have_count(0)
    assert len(page.requested) == 1


async def test_log_text_stays_text(page, open_report):
    records = [forecast(MARKUP, window, contributors=made_of(MARKUP)) for window in range(20)]
    texts = {"inputs": [MARKUP], "warnings": [MARKUP], "labels": one_label(MARKUP), "accounting": REJECTED}
    await open_report(records, [alert_with_markup(MARKUP)], **texts)

    await page.locator("#zone-incidents summary").click()
    await page.mouse.move(*await spot(page, 0.4))
    await expect(page.locator(".tip")).to_contain_text(f"Threshold: {MARKUP}Labelled: {MARKUP}")
    for part in ("#run", "#notice pre", "#zone-name", "#zones", "#peak", "#scores", ".evidence dl"):
        await expect(page.locator(part)).to_contain_text(MARKUP)
    await assert_no_markup_took_effect(page)


async def test_a_run_that_read_nothing_says_so_with_examples(page, open_report):
    await open_report([], accounting=REJECTED, warnings=["No line was an event."])
    for text in ("Nothing could be read", "No line was an event.", "9 lines rejected", "fw.log line 1"):
        await expect(page.get_by_role("alert")).to_contain_text(text)
    await expect(page.locator("#headline")).to_be_hidden()


async def test_a_series_is_drawn_on_its_own_scale(page, open_report):
    values = [-3e9 + window for window in range(50)]
    await open_report(
        [forecast("s", n, value, expects=value) for n, value in enumerate(values)], source="series"
    )
    assert [value for _, value in await trace(page, "Situation")][:-1] == values
    low, high = await axis_range(page, "yaxis")
    assert values[0] - 50 < low < values[0] and values[-1] < high < values[-1] + 50


async def test_a_long_run_is_thinned_and_an_incident_can_be_seen_in_full(page, open_report):
    records = [forecast(window=window, situation=97 if window == 4321 else 20) for window in range(20_000)]
    await open_report(records, [alert(window=9000, opened=9000), alert("dmz", "resolved", 9002, 9000)])
    situation = await trace(page, "Situation")
    assert len(situation) < 7000 and 97 in dict(situation).values()

    await page.locator("#zone-incidents summary").click()
    await page.get_by_role("button", name="Zoom").click()
    start, end = await axis_range(page, "xaxis")
    assert 45 <= sum(start <= time <= end for time, _ in situation[:-1]) <= 55


async def test_one_of_thousands_of_zones_can_be_found(page, open_report):
    await open_report([forecast(f"zone-{n}", situation=n / 20) for n in range(2000)], accuracy=[])
    await expect(page.locator("#zone-name")).to_have_text("Situation in zone-1999")
    await page.get_by_role("searchbox").fill("ZONE-1234")
    await page.get_by_role("button", name="zone-1234").click()
    await expect(page.locator("#zone-name")).to_have_text("Situation in zone-1234")
    assert (await trace(page, "Situation"))[0][1] == 61.7
