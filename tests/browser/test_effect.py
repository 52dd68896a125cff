from playwright.sync_api import expect

from tests.browser.driving import choose, go, press, shows, upload
from tests.effects.test_effect import TABLE


def test_from_the_upload_to_the_sentence_and_back(app, tmp_path):
    TABLE[["age", "x", "y"]].rename(columns={"age": "*age*"}).to_csv(tmp_path / "study.csv", index=False)
    upload(app, tmp_path / "study.csv")
    go(app, "Effect")
    choose(app, "Exposure", "x")
    choose(app, "Outcome", "y")
    sentence = expect(app.locator(".st-key-effect_sentence"))
    sentence.to_contain_text("If *age* comes before x")
    app.locator(".st-key-effect_ask").get_by_text("Before", exact=True).click()
    press(app, "Use my replies")
    sentence.to_contain_text("adjusted for *age*; 1,500 rows used.")
    expect(app.get_by_role("img", name="marked for the effect of x on y")).to_be_visible()
    shows(app, "The answer hardly depends on the prior")
    press(app, "Undo putting")
    sentence.to_contain_text("depends on what came first")
