from pathlib import Path

from playwright.sync_api import expect


def settled(page):
    expect(page.locator("[aria-busy]")).to_have_count(0)
    return page


def visit(page, address):
    page.goto(address)
    return settled(page)


def reloaded(page):
    page.reload()
    return settled(page)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def downloaded(page, name, within=None):
    with page.expect_download() as coming:
        press(within or page, name)
    return coming.value.suggested_filename, Path(coming.value.path()).read_bytes()


def pick(page, label, typed, option):
    page.get_by_role("combobox", name=label, exact=True).fill(typed)
    page.get_by_role("option", name=option).first.click()


def drop(page, target, name, content):
    """As from a file manager."""
    make = "([name, text]) => { const sent = new DataTransfer(); sent.items.add(new File([text], name)); return sent; }"
    target.dispatch_event("drop", {"dataTransfer": page.evaluate_handle(make, [name, content])})
