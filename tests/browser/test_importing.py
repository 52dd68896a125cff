from pathlib import Path

from playwright.sync_api import expect

import cgapp
from tests.browser.driving import drawn_arrows, expand, fill, go, press, upload

CASES = Path(__file__).parents[1] / "formats/cases"
PASTE = "Or a model string from bnlearn or deal"


def test_networks_come_in_from_other_programs_and_go_out_as_bif(visit, tmp_path):
    cgapp.save_analysis(cgapp.Analysis(cgapp.load(CASES / "rain.csv")), tmp_path / "rain.cgapp")
    page = visit("export")
    expect(page.get_by_role("button", name="BIF")).to_be_disabled()  # the rats have measurements
    upload(page, tmp_path / "rain.cgapp")
    go(page, "Prior")
    expand(page, "Import a prior network")
    fill(page, PASTE, "dag { rain mud }")
    expect(page.get_by_text("It has no arrow between variables of this analysis.")).to_be_visible()
    fill(page, PASTE, "pdag {\nslip -- mud\nrain -> mud\nrain <-> slip\n}")
    expect(page.get_by_text("No direction is given for mud – slip")).to_be_visible()
    press(page, "Use as the prior network")
    assert drawn_arrows(page, "prior_graph") == {("rain", "mud"), ("mud", "slip")}

    go(page, "Constraints")
    expand(page, "Import constraints")
    upload(page, CASES / "rain.dsc")
    expect(page.get_by_text("This DSC file has 2 arrows")).to_be_visible()
    press(page, "Require these arrows")
    go(page, "Export")
    with page.expect_download() as started:
        page.get_by_role("button", name="BIF").click()
    text = started.value.path().read_text()
    assert "probability ( slip | mud )" in text and "Required by a rule: rain -> mud" in text
