from playwright.sync_api import expect

from tests.browser.driving import drag_arrow, drawn_arrows, fill, go, listed_odds, open_tab, press, settle

TABLE_5 = ["1", "0.59", "0.38", "0.34"]
# The third protocol names the session to resume. Without it the server opens a new one, as after a long outage.
KEEP_SOCKET = """window.WebSocket = class extends WebSocket {
    constructor(url, protocols) { super(url, protocols.slice(0, 2)); window.socket = this; }
}"""


def test_a_refresh_and_a_lost_connection_lose_nothing_and_the_address_opens_nothing(visit):
    page = visit("prior")
    page.add_init_script(KEEP_SOCKET)
    drag_arrow(page, "prior_graph", "drug", "w1")
    page.reload()
    settle(page)
    assert drawn_arrows(page, "prior_graph") == {("drug", "w1")}

    with page.expect_websocket():
        page.evaluate("socket.close()")
    page.wait_for_function("socket.readyState === WebSocket.OPEN")
    settle(page)
    drag_arrow(page, "prior_graph", "w1", "w2")
    go(page, "Networks")
    assert listed_odds(page)[:4] == TABLE_5

    stranger = page.context.new_page()  # even the same browser, with its cookies
    stranger.goto(page.url)
    assert listed_odds(stranger)[:2] == ["1", "0.68"]


def test_a_duplicated_tab_starts_as_a_copy_and_goes_its_own_way(visit):
    page = visit("prior")
    fill(page, "Exact size", 30)
    with page.expect_popup() as opened:
        page.evaluate("void window.open(location.href)")
    copy = opened.value
    expect(copy.get_by_label("Exact size")).to_have_value("30")
    fill(copy, "Exact size", 40)
    for tab, size in ((page, "30"), (copy, "40")):
        tab.reload()
        expect(tab.get_by_label("Exact size")).to_have_value(size)


def test_long_work_outlives_a_refresh_can_be_cancelled_and_says_when_it_is_out_of_date(visit):
    page = visit("networks")
    open_tab(page, "Bootstrap")
    fill(page, "Resamples", 10_000)
    page.get_by_role("button", name="Run the bootstrap").click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Stopped early. This is what was found by then.")).to_be_visible()
    expect(page.get_by_role("heading", name="Consensus network")).to_be_visible()

    fill(page, "Exact size", 2000)
    stale = page.get_by_text("no longer matches your choices")
    expect(stale).to_be_visible()
    fill(page, "Resamples", 10)
    press(page, "Run the bootstrap")
    expect(page.get_by_text("In 10 resamples")).to_be_visible()
    expect(stale).to_have_count(0)
