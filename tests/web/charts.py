"""Looks into a page that is open in the browser."""

from playwright.async_api import expect


async def trace(page, name, chart="#situation .plot"):
    """The points of one layer of a chart, with None where its line breaks."""
    await expect(page.locator(f"{chart} .legend")).to_contain_text(name)
    found = await page.locator(chart).evaluate("(node, name) => node.data.find(t => t.name === name)", name)
    return list(zip(found["x"], found["y"], strict=True))


async def axis_range(page, axis):
    return await page.locator("#situation .plot").evaluate("(node, axis) => node.layout[axis].range", axis)


async def spot(page, across):
    """A place in the situation chart, from 0 at its left edge to 1 at its right."""
    area = page.locator("#situation .nsewdrag").first
    await area.scroll_into_view_if_needed()
    box = await area.bounding_box()
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


async def assert_no_markup_took_effect(page):
    assert await page.locator("img, [href='/x'], svg a, svg tspan[style]").count() == 0
    assert await page.evaluate("window.ran") is None
