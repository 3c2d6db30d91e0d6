"""What holds on every page."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from peerlode_gateway import web
from tests.web.corpus import MARKUP_NAME, MARKUP_PLACE, MARKUP_TITLE, MARKUP_VENUE
from tests.web.helpers import press, region, settled, visit

ADDRESSES = (
    "/ /search?q=coral /search?q=coral&kind=papers /search?q=coral&kind=venues /people/ivo /papers/marked-2020 /topics "
    "/topics/0 /venues /venues/pl-v1 /connections?from=ivo&to=runa /reviewers /reviewers/assign /queue "
    "/queue/homepages /queue/history /import"
)
UNNAMED = """[...document.querySelectorAll("a[href], button, input, select, textarea")]
    .filter((one) => !(one.textContent.trim() || one.labels?.length || one.getAttribute("aria-label")))
    .map((one) => one.outerHTML)"""


def test_every_page_fits_a_phone_and_names_its_controls(phone):
    for address in ADDRESSES.split():
        expect(visit(phone, address).get_by_role("heading", level=1)).to_have_count(1)
        assert phone.evaluate("document.documentElement.scrollWidth") <= 360, address
        assert (phone.locator(".failed").all_inner_texts(), phone.evaluate(UNNAMED)) == ([], []), address


def test_a_phone_has_a_menu_and_folded_filters(phone):
    expect(visit(phone, "/search?q=coral").get_by_label("From year")).to_be_hidden()
    press(phone, "Menu")
    phone.get_by_role("link", name="Connections").tap()
    expect(phone.get_by_role("heading", level=1)).to_have_text("Connections")
    expect(phone.get_by_role("navigation", name="Sections")).to_be_hidden()


def test_the_first_key_skips_the_menu(page):
    visit(page, "/topics").keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Filter")).to_be_focused()


def test_markup_in_a_record_or_a_query_shows_as_text(page):
    def shows(*texts):
        for text in texts:
            expect(page.locator("main")).to_contain_text(text)
        expect(settled(page).locator("main :is(img, script, b, i, [onload], [onerror])")).to_have_count(0)

    visit(page, "/").get_by_role("combobox").fill("Ivo")
    shows(MARKUP_NAME, MARKUP_PLACE)
    for address in "/search?q=glacier+melt", "/people/ivo", "/papers/marked-2020", "/connections?from=runa&to=ivo":
        visit(page, address)
        shows(MARKUP_TITLE, MARKUP_NAME, MARKUP_VENUE, MARKUP_PLACE)
    visit(page, "/reviewers").get_by_label("Abstract").fill("Glacier melt")
    page.get_by_label("Authors").fill("<b>Una</b> Zyx")
    press(page, "Find reviewers")
    shows(MARKUP_TITLE, MARKUP_NAME, "Zyx")
    visit(page, f"/search?q={MARKUP_TITLE}&kind=papers")
    shows(MARKUP_TITLE, MARKUP_NAME)


@pytest.mark.parametrize("address", ["javascript:window.attacked=1", " JavaScript://x.example/%0Aalert(1)", "data:,x"])
def test_a_homepage_is_a_link_only_if_it_is_a_web_address(page, address):
    """The server refuses these already, so they are put into its answers."""

    def with_homepages(route):
        route.fulfill(json=route.fetch().json() | {"homepage": address, "homepages": ["https://runa.example/"]})

    def with_facts(route):
        facts = [
            {"field": field, "value": address, "origin": "page", "source": address} for field in ("photo", "homepage")
        ]
        route.fulfill(json=route.fetch().json() | {"facts": facts})

    page.route("**/v1/people/runa", with_homepages)
    page.route("**/facts", with_facts)
    expect(visit(page, "/people/runa").locator(".profile")).to_contain_text(address.strip())
    expect(region(page, "Profile")).to_contain_text(address.strip())
    targets = page.locator("main a").evaluate_all("(links) => links.map((link) => link.getAttribute('href'))")
    assert [target for target in targets if not target.startswith("/")] == ["https://runa.example/"]


def test_the_policy_refuses_markup_even_from_the_pages_own_code(page):
    page.refusals.append("TrustedHTML")
    attempt = "() => { try { document.body.innerHTML = '<b>x</b>'; } catch (error) { return error.name; } }"
    assert visit(page, "/").evaluate(attempt) == "TypeError"


def test_an_unknown_address_says_so(page, site):
    expect(visit(page, "/topics/of/old").get_by_role("heading", name="There is no such page")).to_be_visible()
    assert [site.get(path).status_code for path in ("/assets/none.js", "/assets/%2e%2e/__init__.py")] == [404, 404]


@pytest.mark.parametrize("side", [0, 1], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(side):
    styles = (Path(web.__file__).parent / "assets/styles/base.css").read_text()
    colours = {name: both[side] for name, *both in re.findall(r"--([\w-]+): light-dark\(#(\w+), #(\w+)\)", styles)}

    def luminance(name):
        digits = colours[name] if len(colours[name]) == 6 else "".join(digit * 2 for digit in colours[name])
        linear = [((value / 255 + 0.055) / 1.055) ** 2.4 for value in bytes.fromhex(digits)]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for text in "ink", "muted", "link", "good", "warn", "bad":
        for ground in "paper", "surface", "sunken", "wash":
            darker, lighter = sorted(map(luminance, (text, ground)))
            assert lighter / darker >= 4.5, (text, ground)
