import random

import pytest

import cgapp
from cgapp.data import revise
from cgapp.ui.history import MOST_STEPS, History, Step


@pytest.mark.parametrize("seed", range(5))
def test_undo_and_redo_walk_a_plain_list_and_every_analysis_is_as_it_was_left(rats, seed):
    rng, tables = random.Random(seed), {"a": rats, "b": revise(rats, {"ignore": ["sex"]}), "c": revise(rats, {})}

    def step(key, iss):
        return Step(cgapp.Analysis(tables[key], cgapp.Prior(iss=iss)), key=key)

    history, walked, at, latest = History.starting(step("a", 1)), [("a", 1)], 0, {"a": 1}
    for iss in range(2, 150):
        match rng.choice(["undo", "redo", *tables]):
            case "undo":
                history, at = history.undone(), max(at - 1, 0)
            case "redo":
                history, at = history.redone(), min(at + 1, len(walked) - 1)
            case key:
                history, walked, at = history.then(step(key, iss)), [*walked[: at + 1], (key, iss)], at + 1
        latest.update([walked[at]])
        assert (history.now.key, history.now.analysis.prior.iss) == walked[at]
        assert history.now.analysis.data.encoding == tables[history.now.key].encoding
        assert {each.key: each.analysis.prior.iss for each in history.analyses} == latest


def test_an_analysis_that_was_left_outlasts_the_steps(rats):
    history = History.starting(Step(cgapp.Analysis(rats), key="first"))
    for _ in range(MOST_STEPS + 5):
        history = history.then(Step(cgapp.Analysis(rats), key="second"))
    assert (len(history.past), [step.key for step in history.analyses]) == (MOST_STEPS, ["second", "first"])
    assert {step.key for step in history.without("first").steps} == {"second"}
