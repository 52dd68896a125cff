import pytest
from playwright.sync_api import expect

import cgapp
from cgapp.data import examples
from tests.browser.driving import drawn_arrows, fill, go, press, settle, upload


@pytest.fixture
def download(tmp_path):
    def fetch(page, label):
        with page.expect_download() as started:
            page.get_by_role("button", name=label).click()
        started.value.save_as(path := tmp_path / started.value.suggested_filename)
        return path

    return fetch


def test_an_analysis_is_saved_and_reopened_by_another_visitor(visit, download, tmp_path):
    page = visit("prior")
    fill(page, "Exact size", 2000)
    go(page, "Export")
    saved = download(page, "Save the analysis")
    assert cgapp.open_analysis(saved).prior.iss == 2000

    other, table_4 = visit("export"), {("sex", "w2"), ("drug", "w1"), ("drug", "w2"), ("w1", "w2")}
    assert drawn_arrows(other, "export_graph") != table_4
    upload(other, saved)
    assert drawn_arrows(other, "export_graph") == table_4

    (damaged := tmp_path / "damaged.cgapp").write_bytes(saved.read_bytes()[:-500])
    upload(other, damaged)
    expect(other.get_by_text("damaged or incomplete")).to_be_visible()
    assert download(other, "Save the analysis").read_bytes() == saved.read_bytes()
    assert download(other, "Model string").read_text() == "[sex][drug][w1|drug][w2|drug:sex:w1]\n"
    assert download(other, "PNG").read_bytes().startswith(b"\x89PNG")
    assert "continuous node w2" in download(other, "Hugin NET").read_text()


def test_the_report_opens_with_the_network_off(visit, browser, download):
    page = visit("export")
    press(page, "Build the report")
    report = download(page, "Download the report")
    with browser.new_context(offline=True, java_script_enabled=False) as context:
        requests = []
        context.on("request", lambda request: requests.append(request.url))
        reader = context.new_page()
        reader.goto(report.as_uri())
        expect(reader.get_by_text("2 · odds 0.68")).to_be_visible()
        assert reader.locator("img").evaluate_all("images => images.map(i => i.naturalWidth > 100)") == [True] * 4
        assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
        reader.set_viewport_size({"width": 680, "height": 900})  # the text width of A4
        reader.emulate_media(media="print")
        assert reader.locator("html").evaluate("page => page.scrollWidth") <= 680


def test_a_prior_network_and_constraints_are_imported(visit, download, tmp_path):
    data = cgapp.load(examples.rats().rename(columns={"w2": "*y* <b>x</b>"}))
    cgapp.save_analysis(cgapp.Analysis(data), tmp_path / "plain.cgapp")
    page = visit("export")
    upload(page, tmp_path / "plain.cgapp")
    go(page, "Prior")
    page.get_by_text("Import a prior network").click()
    fill(page, "Or a model string from bnlearn or deal", "[drug|w1]")
    expect(page.get_by_text("w1 → drug is reversed in the prior network")).to_be_visible()
    press(page, "Use as the prior network")
    assert drawn_arrows(page, "prior_graph") == {("drug", "w1")}
    fill(page, "Or a model string from bnlearn or deal", "[*y* <b>x</b>|w1]")
    expect(page.get_by_text("has 1 arrow: w1 → *y* <b>x</b>.")).to_be_visible()
    press(page, "Use as the prior network")
    assert drawn_arrows(page, "prior_graph") == {("w1", "*y* <b>x</b>")}

    go(page, "Constraints")
    page.get_by_text("Import constraints").click()
    settle(page)
    (tmp_path / "rules.txt").write_text("/knowledge\naddtemporal\n1* sex drug\n2 w1\nrequiredirect\nsex w1")
    upload(page, tmp_path / "rules.txt")
    press(page, "Add to the constraints")
    go(page, "Export")
    assert cgapp.open_analysis(download(page, "Save the analysis")).rules == cgapp.Constraints(
        [("sex", "drug"), ("drug", "sex")], [("sex", "w1")], [["sex", "drug"], ["w1"]]
    )
