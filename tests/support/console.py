"""Fixtures that open the console in Chromium."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack

import pytest
from playwright.sync_api import Page, expect

from speakscore.ingest.app import create_app
from speakscore.runtime.bundle_check import check_bundle
from tests.support.browser import chromium
from tests.support.live_api import live_api
from tests.support.service import KEY
from tests.support.stored import wav

MARKUP = "<img src=x>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def console_browser(tmp_path_factory):
    microphone = tmp_path_factory.mktemp("microphone") / "noise.wav"
    microphone.write_bytes(wav(seconds=2))
    with chromium(microphone) as running:
        yield running


@pytest.fixture
def new_page(console_browser, store) -> Iterator[Callable[[], Page]]:
    """Each page is another person's. No script may fail, be blocked or come from elsewhere."""
    faults, addresses, pages = [], [], []
    with live_api(create_app(store, check_bundle)) as url, ExitStack() as contexts:

        def opened() -> Page:
            context = contexts.enter_context(console_browser.new_context(base_url=url))
            context.set_default_timeout(60_000)
            pages.append(page := context.new_page())
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
            page.on("request", lambda request: addresses.append(request.url))
            return page

        yield opened
        assert [page.locator("main img").count() for page in pages] == [0] * len(pages)
    faults += [address for address in addresses if not address.startswith((url, "blob:", "data:"))]
    assert not faults, faults


@pytest.fixture
def page(new_page) -> Page:
    return new_page()


def visit(page: Page, place: str, key: str = KEY) -> None:
    page.goto(f"/console#key={key}")
    expect(page.locator("nav a").first).to_be_visible()
    page.wait_for_url("**/console#/")
    page.goto(f"/console#/{place}")
