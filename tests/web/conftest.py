import shutil

import pytest_asyncio
from playwright.async_api import async_playwright, expect

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "These tests need Chromium on PATH, such as Debian's package `chromium`."
    async with async_playwright() as playwright:
        yield await playwright.chromium.launch(executable_path=path)


@pytest_asyncio.fixture(loop_scope="module")
async def page(browser):
    """Fails its test on an error in a script, or a breach of the Content-Security-Policy."""
    # Far from UTC, so that a time shown in the browser's own zone would be noticed.
    page = await browser.new_page(viewport={"width": 1500, "height": 900}, timezone_id="Asia/Tokyo")
    page.set_default_timeout(PATIENCE_MS)
    problems, page.requested = [], []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    page.on("request", lambda request: page.requested.append(request.url))
    yield page
    await page.close()
    assert problems == []
