"""Retakes docs/picture.png: a person's page, on the example corpus. Needs chromium on the PATH."""

import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from peerlode import embedded
from peerlode.api import Api
from peerlode_core.settings import Settings

ROOT = Path(__file__).parent.parent
PERSON = "Marisol Quenneville"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


def screenshot(address: str) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1160, "height": 966})
        page.goto(address, timeout=0)
        expect(page.locator("[aria-busy]")).to_have_count(0, timeout=300_000)
        page.locator(".graph svg").wait_for()
        return page.screenshot()


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        embedded.running(Settings(data=Path(folder), encoder="none"), port=0) as url,
        closing(Api(url)) as api,
    ):
        api.upload("/v1/imports", iter([(ROOT / "examples/papers.jsonl").read_bytes()]))
        api.catch_up()
        picture = screenshot(f"{url}/people/{api.get('/v1/people', name=PERSON)['items'][0]['id']}")
    (ROOT / "docs/picture.png").write_bytes(picture)


if __name__ == "__main__":
    main()
