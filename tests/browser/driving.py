"""What a visitor does, for the browser tests."""

import re

from playwright.sync_api import expect

from tests.browser.graphs import arrow_point, drawn_arrows, node_point  # noqa: F401

# Quiet means: no script running, nothing left over from the last run or still loading, and no job, for a moment.
_QUIET = """([jobs, since]) => {
    const app = document.querySelector('[data-testid=stApp]');
    const busy = '[data-stale=true], [data-testid=stSkeleton]' + (jobs ? ', [class*=st-key-running_]' : '');
    if (app?.dataset.testScriptState !== 'notRunning' || document.querySelector(busy)) window[since] = undefined;
    else return performance.now() - (window[since] ??= performance.now()) > 250;
}"""
_FAILED = re.compile("Something went wrong inside cgapp|BidiComponent Error")


def settle(page, *, jobs=True, timeout=120):
    """Wait until the page has been drawn and, unless `jobs` is False, its background work has finished."""
    page.evaluate("delete window.quietSince")
    page.wait_for_function(_QUIET, arg=[jobs, "quietSince"], polling=25, timeout=timeout * 1000)
    assert_no_failure(page)


def assert_no_failure(page):
    failures = page.get_by_test_id("stException").or_(page.get_by_text(_FAILED))
    assert not failures.all_inner_texts()


def go(page, title, **waiting):
    """Open a page from the bar at the top."""
    page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    settle(page, **waiting)


def upload(page, path, *, within=None):
    """Give a file to the first uploader on the page, or to the one inside the element with the key `within`."""
    scope = page.locator(f".st-key-{within}") if within else page
    with page.expect_response(lambda response: "upload_file" in response.url):
        scope.locator("input[type=file]").first.set_input_files(path)
    settle(page)


def press(page, name, **waiting):
    """Click the first button whose label holds `name`. Undo and Redo quote others, and answer to their own only."""
    buttons = page.get_by_role("button", name=name).filter(visible=True)
    if not name.startswith(("Undo", "Redo")):
        buttons = buttons.and_(page.locator(":not(.st-key-undo *, .st-key-redo *)"))
    buttons.first.click()
    settle(page, **waiting)


def choose(page, label, option):
    """Pick an option of a select box, or add one to a multiple choice."""
    boxes = page.get_by_test_id("stSelectbox").or_(page.get_by_test_id("stMultiSelect"))
    box = boxes.filter(has=page.get_by_text(label, exact=True), visible=True).first.locator("input")
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option).first.click()
    if page.get_by_role("listbox").count():
        page.keyboard.press("Escape")
    settle(page)


def fill(page, label, value):
    """Type into a text or number box."""
    box = page.get_by_label(label, exact=True).and_(page.locator("input")).first
    box.fill(str(value))
    box.press("Enter")
    settle(page)


def drag_arrow(page, key, parent, child):
    """Drag from one variable to another."""
    start, end = node_point(page, key, parent), node_point(page, key, child)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()
    settle(page)


def click_arrow(page, key, parent, child):
    """Click an arrow, away from its middle, where others may cross it."""
    page.mouse.click(*arrow_point(page, key, parent, child))
    settle(page)


def open_tab(page, name, **waiting):
    page.get_by_role("tab", name=name, exact=True).click()
    settle(page, **waiting)


def expand(page, label):
    """Open an expander, and let it unfold: a list that opens while the page still moves closes again."""
    page.get_by_text(label).click()
    settle(page)
    page.wait_for_function("document.getAnimations().every(each => each.playState !== 'running')")


def pick(page, label):
    """Click a radio button, a toggle or one of a row of choices."""
    page.get_by_text(label, exact=True).filter(visible=True).first.click()
    settle(page)


def listed_odds(page):
    """The odds on the cards of the Networks page's gallery."""
    page.locator(".st-key-card_1").wait_for()
    cards = page.locator("[class*=st-key-card_]").all_inner_texts()
    return [re.search(r"odds (.+?)\s*(·|$)", card, re.MULTILINE)[1] for card in cards]


def shows(page, words):
    expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()


def download(page, label):
    """Click a download button, and give Playwright's record of the file."""
    with page.expect_download() as started:
        page.get_by_role("button", name=label).first.click()
    return started.value


def set_type(page, column, kind):
    """Click "Discrete", "Continuous" or "Left out" on a column's card."""
    page.get_by_label(f"Type of {column}", exact=True).get_by_text(kind, exact=True).click()
    settle(page)


def box_value(page, label):
    """The element that holds what a select box shows."""
    return page.get_by_role("combobox", name=label).filter(visible=True).first
