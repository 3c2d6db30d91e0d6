import secrets

from playwright.sync_api import expect


def test_the_page_needs_no_other_site_and_can_send_a_key(serve, browser, tmp_path):
    key, asked, faults = secrets.token_hex(32), [], []
    with serve(tmp_path, encoder="none", first_key=key) as server, browser.new_page() as page:
        page.set_default_timeout(120_000)
        home = f"{server.base_url}/"

        def confine(route):
            asked.append(route.request.url)
            route.continue_() if route.request.url.startswith(home) else route.abort()

        page.route("**/*", confine)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(f"{home}docs#/health/get_status")
        page.get_by_role("button", name="Authorize", exact=True).click()
        page.get_by_label("auth-bearer-value").fill(key)
        page.get_by_role("button", name="Apply credentials").click()
        page.get_by_role("button", name="Close").last.click()
        with page.expect_response(f"{home}v1/status") as answer:
            page.get_by_role("button", name="Execute").click()
        assert (answer.value.status, answer.value.request.headers["authorization"]) == (200, f"Bearer {key}")
        expect(page.locator(".live-responses-table")).to_contain_text('"papers": 0', timeout=120_000)
    assert ([url for url in asked if not url.startswith(home)], faults) == ([], [])
