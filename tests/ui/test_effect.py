"""The Effect page and its lesson, without a browser."""

import pytest

import cgapp
from cgapp import Analysis, Question
from cgapp.data import examples
from cgapp.effects import adjusted_effect
from cgapp.ui.lessons import adjusting
from tests.effects.test_effect import DATA, RULES
from tests.ui.visit import Visit


def test_from_the_question_through_the_reply_to_the_sentence():
    visit = Visit(Analysis(DATA))
    assert "What does one variable do to another?" in visit.see("effect")
    for box, name in (("exposure", "x"), ("outcome", "y")):
        visit.app.selectbox(f"effect_{box}").set_value(name)
        shown = visit.see()
    assert "depends on what came first" in shown and visit.analysis.question == Question("x", "y")
    next(each for each in visit.app.segmented_control if each.label == "age came").set_value("Before")
    visit.see()
    assert cgapp.effect(DATA, "x", "y", rules=RULES).sentence in visit.press("The rest came after")
    assert list(map(set, visit.analysis.rules.tiers)) == [{"age"}, {"x"}, {"m", "c", "y"}]
    assert "no answer under your rules" in visit.press("Swap")
    visit.press("**Undo** asking for the effect of y on x")
    visit.app.selectbox("effect_compare_0_78_True").set_value("yes")
    assert "from “yes” to “no” lowers" in visit.see()


@pytest.mark.parametrize("question", [Question("smoker", "disease"), Question("age", "pressure", (40, 60))], ids=str)
def test_every_tab_draws(question):
    data = cgapp.load(examples.heart().head(400)[["age", "smoker", "pressure", "disease"]])
    rules = cgapp.Constraints(tiers=[[name] for name in data.variables])
    named = {"Mine": (("age", "disease"), ("age", "pressure"), ("age", "smoker"), ("smoker", "disease"))}
    visit = Visit(Analysis(data, rules=rules, named=named, question=question))
    tabs = {
        "How sure is it?": "on the prior: under",
        "What is adjusted for": "each plausible network picks",
        "Beside the model": "What if",
        "Your own network": "that this network implies",
    }
    for tab, words in tabs.items():
        assert words in visit.see("effect", effect_tab=tab)


@pytest.mark.parametrize(("role", "third"), [("confounder", "age"), ("mediator", "weight"), ("collider", "visits")])
def test_the_lessons_moral_holds_at_every_strength(role, third):
    question = Question("exercise", "pressure")
    for strength in filter(None, adjusting.STRENGTHS):
        plain, adjusted = (adjusted_effect(adjusting.study(role, strength), question, z) for z in ([], [third]))
        right, wrong = (adjusted, plain) if role == "confounder" else (plain, adjusted)
        assert right.lower < -4 < right.upper and not wrong.lower < -4 < wrong.upper
    visit = Visit(Analysis(DATA))
    visit.app.query_params.update(lesson="adjusting", role=role)
    assert f"djust for a {role}." in visit.see("lessons")
