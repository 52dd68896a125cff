from pathlib import Path

from tests.browser.driving import choose, drawn_arrows, go, open_tab, press, shows, upload
from tests.data.panels import growth


def test_repeated_measurements_go_from_upload_to_a_network_in_time_order(app, tmp_path):
    growth().to_csv(tmp_path / "growth.csv", index=False)
    upload(app, tmp_path / "growth.csv")
    shows(app, "160 rows of 40 subjects")
    press(app, "The rows are independent")
    shows(app, "160 rows ·")
    press(app, "Undo")
    open_tab(app, "Rows")
    press(app, "One row for each subject")
    shows(app, "sex → size8 → size10 → size12 → size14")
    press(app, "Find the networks")
    arrows = {tuple(arrow) for arrow in drawn_arrows(app, "network_graph")}
    assert {("size8", "size10"), ("size10", "size12"), ("size12", "size14")} <= arrows

    go(app, "Data")
    choose(app, "Time", "size")
    shows(app, "in rows 15 and 16")
    upload(app, Path(__file__).parents[1] / "data/cases/counts.csv")
    press(app, "Use it as counts")
    shows(app, "1,236 cases in 12 rows")
