import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web import corpus

PATIENCE_MS = 120_000
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """While it is open, this thread has a running event loop, which other tests must not meet."""
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("These tests need chromium on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def site(serve, tmp_path_factory):
    """Tests that correct it keep to people of their own."""
    with serve(tmp_path_factory.mktemp("site"), encoder="none") as server:
        assert server.load(corpus.papers())["job"]["state"] == "done"
        yield server


@pytest.fixture
def open_page(browser):
    """A tab that fails its test on any console error, or any request to another origin.

    Chromium logs every refused request; a test that provokes one names its status in `page.refusals`.
    """

    @contextmanager
    def opened(server, **options):
        origin, faults = str(server.base_url), []
        with browser.new_context(base_url=origin, reduced_motion="reduce", **options) as context:
            context.set_default_timeout(PATIENCE_MS)
            page = context.new_page()
            page.refusals = []
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda line: line.type == "error" and faults.append(f"{line.text} {line.location}"))
            page.on("request", lambda sent: sent.url.startswith(f"{origin}/") or faults.append(sent.url))
            yield page
            assert page.evaluate("window.attacked") is None
        expected = [f"status of {status}" if isinstance(status, int) else status for status in page.refusals]
        assert not [fault for fault in faults if not any(text in fault for text in expected)]

    return opened


@pytest.fixture
def page(open_page, site):
    with open_page(site) as page:
        yield page


@pytest.fixture
def phone(open_page, site):
    with open_page(site, **PHONE) as page:
        yield page
