import pytest
import pytest_asyncio
from playwright.async_api import expect

from stream_app.records import ForecastStep
from stream_app.settings import Settings
from stream_app.web.dashboard.server import serving
from stream_app.web.dashboard.store import Store
from tests.web.charts import assert_no_markup_took_effect, axis_range, spot, trace
from tests.web.samples import MARKUP, alert, alert_with_markup, at, encode, forecast, made_of

pytestmark = pytest.mark.asyncio(loop_scope="module")

SETTINGS = Settings(dashboard={"port": 0})


@pytest.fixture
def store():
    store = Store(SETTINGS, clock=lambda: at(20))
    store.freshness.loading = False
    return store


@pytest_asyncio.fixture(loop_scope="module")
async def address(store):
    async with serving(store, SETTINGS.dashboard) as address:
        yield address


def publish(store, zone, windows, **fields):
    for window in windows:
        store.add_forecast(encode(forecast(zone, window, **fields)))


async def test_it_follows_the_worst_zone_live_until_one_is_chosen(page, store, address):
    publish(store, "dmz", range(19), situation=20)
    publish(store, "office", range(20), situation=50, expects=55, sensors={"fw": 3})
    await page.goto(address)
    await expect(page.locator("#zone-heading h2")).to_have_text("office")
    assert {value for _, value in await trace(page, "Forecast (80%)")} == {50, 60, None}
    assert (await trace(page, "Threshold"))[0][1] == 80
    await expect(page.locator("#sensors")).to_contain_text("3 in the last window")

    publish(store, "dmz", [19], situation=91)
    store.add_alert(encode(alert(window=19, opened=19)))
    await expect(page.locator("#zone-heading h2")).to_have_text("dmz")
    await expect(page.locator("#incidents")).to_contain_text("dmz is open.")

    await page.locator("#zones").get_by_role("link", name="office").click()
    store.add_alert(encode(alert(state="resolved", window=20, opened=19)))
    await expect(page.locator("#incidents")).to_have_text("No open incidents.")
    await expect(page.locator("#zone-heading h2")).to_have_text("office")
    assert all(url.startswith(address) for url in page.requested)


async def test_a_zoom_and_an_unfolded_incident_outlast_updates(page, store, address):
    publish(store, "dmz", range(19))
    store.add_alert(encode(alert()))
    await page.goto(address)
    await page.mouse.move(*await spot(page, 0.3))
    await page.mouse.down()
    await page.mouse.move(*await spot(page, 0.6), steps=3)
    await page.mouse.up()
    await page.wait_for_function("document.querySelector('.plot').layout.xaxis.range[0] > '2023-11-14 22:30'")
    zoomed = await axis_range(page, "xaxis")
    await page.locator("#zone-incidents summary").click()

    publish(store, "dmz", [19], situation=77)
    store.add_alert(encode(alert(state="update", window=19)))
    await expect(page.locator(".evidence").get_by_text("dmz is update.")).to_be_visible()
    assert (await trace(page, "Situation"))[-2][1] == 77
    assert await axis_range(page, "xaxis") == zoomed

    await page.mouse.dblclick(*await spot(page, 0.5))
    await expect(page.locator(".xtick").first).to_contain_text("22:")
    assert (await axis_range(page, "xaxis"))[0] == "2023-11-14 22:15:00"


async def test_the_chart_shows_recent_windows_or_all(page, store, address):
    publish(store, "dmz", range(100))
    await page.goto(address)
    await trace(page, "Situation")
    assert (await axis_range(page, "xaxis"))[0] == "2023-11-15 02:30:00"
    await page.get_by_role("radio", name="All").check()
    await expect(page.locator(".xaxislayer-above")).to_contain_text("Nov 14")


async def test_an_odd_record_does_not_stop_the_page(page, store, address):
    publish(store, "dmz", [18], forecast=[], missing=True)
    publish(store, "office", [19], forecast=[ForecastStep("soon", 1, 2, 3, 0.5)], threshold=0)
    await page.goto(address)
    await expect(page.locator("#model")).to_contain_text("50%")
    await page.locator("#zones").get_by_role("link", name="dmz").click()
    await expect(page.locator("#zone-heading")).to_have_text("dmzNo data")


async def test_log_text_stays_text(page, store, address):
    publish(store, "worse", [19], situation=99)
    store.add_alert(encode(alert("worse", severity="critical")))
    publish(store, MARKUP, range(20), contributors=made_of(MARKUP), sensors={MARKUP: 1})
    store.add_alert(encode(alert_with_markup(MARKUP)))
    await page.goto(address)
    await page.locator("#zones a").nth(1).click()
    await expect(page.locator("#zone-heading h2")).to_have_text(MARKUP)
    await trace(page, "Incident, high")
    await page.mouse.move(*await spot(page, 0.4))
    for part in (".tip", "#zones", "#incidents", "#sensors", "#contributors", ".evidence dl"):
        await expect(page.locator(part)).to_contain_text(MARKUP)
    await assert_no_markup_took_effect(page)


async def test_ten_thousand_zones_are_paged_and_searched(page, store, address):
    for n in range(10_000):
        publish(store, f"zone-{n}", [19], situation=n / 100)
    await page.goto(address)
    names = page.locator("#zones .name .name")
    await expect(names.first).to_have_text("zone-9999")
    await expect(names).to_have_count(50)
    await page.get_by_role("button", name="Next zones").click()
    await expect(names.first).to_have_text("zone-9949")
    await page.get_by_role("searchbox").fill("zone-1234")
    await expect(names).to_have_text(["zone-1234"])
    await expect(page.locator("#zone-heading")).to_contain_text("12.3")


async def test_it_says_whether_its_data_is_the_present(page, store):
    state, banner = page.locator(".state"), page.get_by_role("alert")
    async with serving(store, SETTINGS.dashboard) as address:
        await page.goto(address)
        await expect(state).to_have_text("Waiting")
        publish(store, "dmz", [0])
        await expect(state).to_have_text("Replaying history")
        await expect(banner).to_be_hidden()
        store.clock = lambda: at(25)
        await expect(banner).to_contain_text("Nothing is arriving. The last window ended 2 h ago.")
        store.freshness.broker_problem = "No route."
        await expect(state).to_have_text("Broker lost")
    await expect(state).to_have_text("Server lost")

    store.freshness.broker_problem = None
    publish(store, "dmz", [24])
    same_port = Settings(dashboard={"port": int(address.strip("/").rpartition(":")[2])})
    async with serving(store, same_port.dashboard):
        await expect(state).to_have_text("Live")
        await expect(banner).to_be_hidden()


async def test_a_browser_gets_in_with_the_token_as_its_password(page, store):
    token = "a-token-that-is-long-enough"
    async with serving(store, Settings(dashboard={"port": 0, "token": token}).dashboard) as address:
        await page.goto(address.replace("//", f"//wall:{token}@"))
        await expect(page.locator(".state")).to_have_text("Waiting")
