from playwright.sync_api import expect

from tests.browser.driving import choose, drawn_arrows, go, pick, press, shows


def test_the_patients_risks_under_each_model(app):
    press(app, "Heart disease")
    go(app, "Model")
    shows(app, "disease follows a logistic regression on")
    for title in ("Odds ratio for disease = yes", "Chance that disease is yes"):
        expect(app.get_by_test_id("stVegaLiteChart").get_by_text(title)).to_be_visible()
    choose(app, "Variable", "pressure")
    shows(app, "the same slopes in every group of sex and smoker")

    go(app, "Prior")
    pick(app, "Bøttcher’s")
    go(app, "Networks")
    shows(app, "pairs cannot be examined")
    assert ("age", "disease") not in drawn_arrows(app, "network_graph")
    press(app, "Undo choosing Bøttcher’s model")
    assert ("age", "disease") in drawn_arrows(app, "network_graph")


def test_the_lesson(visit):
    page = visit("lessons?lesson=forms")
    shows(page, "22% at every age")
    pick(page, "Many parents")
    shows(page, "needs 32 numbers for 16 groups, and loses the true arrow")
