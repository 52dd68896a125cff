"""An analysis outlasts its tab and its server."""

import time

import pytest
from playwright.sync_api import expect

import cgapp
from tests.browser.conftest import free_port, serving
from tests.browser.driving import drag_arrow, drawn_arrows, fill, go, press, set_type, settle, shows, upload
from tests.data.tables import clean


def new_tab(context, url):
    page = context.new_page()
    page.goto(url)
    page.get_by_role("heading", level=1).wait_for()
    settle(page)
    return page


def stored(folder):
    return {(analysis := cgapp.open_analysis(path)).data.name: analysis for path in folder.glob("store/*/*.cgapp")}


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        if time.monotonic() > deadline:
            pytest.fail("It never came to pass.")
        time.sleep(0.05)


def test_a_restart_and_a_closed_tab_lose_nothing_and_only_that_browser_is_offered_its_analyses(browser, tmp_path):
    clean().to_csv(tmp_path / "survey.csv", index=False)
    port = free_port()
    with browser.new_context() as context, browser.new_context() as stranger:
        with serving(port, tmp_path) as (url, _):
            page = new_tab(context, f"{url}/prior")
            fill(page, "Exact size", 30)
            page.reload()  # so that the page's last answer to the server is about the rats
            go(page, "Data")
            upload(page, tmp_path / "survey.csv")
            go(page, "Prior")
            drag_arrow(page, "prior_graph", "town", "weight")
            go(page, "Data")
            set_type(page, "town", "Left out")
            wait_until(lambda: "survey.csv" in (found := stored(tmp_path)) and found["survey.csv"].aside.arrows)

        with serving(port, tmp_path):
            page.locator("[data-test-connection-state=CONNECTED]").wait_for(timeout=90_000)
            settle(page)
            shows(page, "1 column left out")
            set_type(page, "town", "Discrete")
            page.close()

            offer = new_tab(stranger, url).get_by_text("Carry on where you left off?")
            expect(offer).to_have_count(0)
            page = new_tab(context, f"{url}/prior")
            rows = page.locator(".st-key-recent_offer [class*=st-key-recent_offer_]:has(strong)")
            assert [row.split(" ·")[0] for row in rows.all_inner_texts()] == ["survey.csv", "Rats"]
            rows.last.get_by_role("button", name="Forget").click()
            press(page, "Forget for good")
            press(page, "Open")
            assert drawn_arrows(page, "prior_graph") == {("town", "weight")}
            assert list(stored(tmp_path)) == ["survey.csv"]

        (tmp_path / "off").mkdir()
        with serving(port, tmp_path / "off", CGAPP_STORE="off"):
            page.reload()
            settle(page)
            gone = page.get_by_text("could not be brought back")
            fill(page, "Exact size", 40)
            go(page, "Data")
            expect(gone).to_be_visible()
            expect(page.get_by_role("button", name="Recent")).to_have_count(0)
            press(page, "Dismiss")
            expect(gone).to_have_count(0)
        dialog = page.get_by_role("dialog")
        expect(dialog).to_contain_text("This page has lost its connection to cgapp", use_inner_text=True)
        assert "internet" not in dialog.inner_text()


def test_forgetting_the_open_analysis_closes_it_and_undo_does_not_bring_it_back(app, tmp_path):
    clean().to_csv(tmp_path / "survey.csv", index=False)
    upload(app, tmp_path / "survey.csv")
    set_type(app, "town", "Left out")
    for button in ("Recent", "Forget", "Forget for good"):
        press(app, button)
    shows(app, "24 rows")
    press(app, "Undo")
    expect(app.get_by_role("button", name="Undo")).to_be_disabled()
    expect(app.get_by_text("survey.csv")).to_have_count(0)
    expect(app.get_by_role("button", name="Recent")).to_have_count(0)
