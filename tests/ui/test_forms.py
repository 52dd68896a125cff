"""Outcomes, models and the forms of a family in the app, without a browser."""

from dataclasses import replace

import numpy as np
import pytest

import cgapp
from cgapp.choices import Analysis
from cgapp.data import examples
from cgapp.ui import jobs
from cgapp.ui.model.main_effects import effects
from cgapp.ui.sensitivity.priors import _heatmap
from tests.ui.visit import Visit

PAIR = cgapp.load(examples.heart()[["age", "disease"]])


@pytest.mark.parametrize("reply", ["age comes before disease", "disease is the outcome", "disease comes before age"])
def test_a_reply_about_an_assumed_direction_is_heeded_even_from_the_papers_model(reply, monkeypatch):
    monkeypatch.setattr(jobs, "_is_small", lambda: False)
    monkeypatch.setattr(jobs, "_QUICK", 0)  # so that no search repeats unasked
    visit, key = Visit(Analysis(PAIR, cgapp.Prior(regression="separate"))), f"what_if_{b'disease'.hex()}"
    settings = {"what_if_set": ["disease"], f"{key}_level": "yes", f"{key}_how": "Intervene"}
    assert "only assumed" in visit.see("model", model_tab="What if", **settings)
    after, turned = visit.press(reply), reply != "disease comes before age"
    assert "only assumed" not in after and ("unchanged" in after) == turned
    assert visit.analysis.prior.regression == ("either" if turned else "separate")
    assert visit.analysis.learn().networks[0].arrows == ((("age", "disease"),) if turned else (("disease", "age"),))


def test_an_outcome_is_examined_under_the_default_model_only():
    visit = Visit(Analysis(PAIR, cgapp.Prior(regression="separate")))
    visit.see("constraints")
    visit.app.selectbox(key="outcome").select("disease")
    assert "cannot be examined" in visit.see()
    assert "cannot be examined" not in visit.press("Use the default model")
    visit.see("networks")
    visit.press("Use as prior")
    assert visit.analysis.prior.network == (("disease", "age"),)


def test_a_direction_that_only_the_forms_give_is_called_fragile():
    table = examples.heart()[["age", "disease"]]
    table["age"] = np.where(table.disease == "yes", 55 + 3 * (table.age - 55), table.age)  # which no logit can follow
    visit = Visit(Analysis(cgapp.load(table, continuous=["age"]), rules=cgapp.Constraints(any_direction=True)))
    assert "Such evidence is fragile" in visit.see("networks", networks_tab="Arrow probabilities")
    assert visit.space.results["probabilities"].value[0].table.loc["disease", "age"] > 0.99


def test_the_scale_leaves_a_chosen_model_and_automatic_sizes_clear_kappa():
    visit = Visit(Analysis(PAIR, cgapp.Prior(iss=12, nu=9, rho=9, kappa=3, regression="either")))
    visit.see("prior", prior_tab="Scale and options")
    visit.app.radio(key="prior_scale").set_value("bottcher")
    visit.press("Choose from the table")
    assert visit.analysis.prior == cgapp.Prior(scale="bottcher", regression="either")


def test_beside_other_models_a_pair_that_the_papers_cannot_examine_has_no_probability():
    rules = cgapp.Constraints().with_outcome(PAIR, "disease")
    chart = _heatmap(cgapp.compare_priors(PAIR, cgapp.analysis.regressions(cgapp.Prior()), rules, iss=[8]))
    assert chart.data.set_index("prior").unknown.to_dict() == {
        "Either form": False,
        "Additive": False,
        "Separate": True,
    }


def test_every_form_draws_with_its_curves_and_checks():
    data = cgapp.load(examples.penguins(), transform={"body_mass_g": "log"})
    required = [("body_mass_g", "species"), ("island", "species"), ("species", "bill_depth_mm")]
    analysis = Analysis(data, rules=cgapp.Constraints(required=required, max_parents=2))
    visit = Visit(replace(analysis, prior=cgapp.Prior(regression="additive")))
    assert "follows a logistic regression" in visit.see("model", model_variable="species", model_curves=True)
    assert "only shifts its mean" in visit.see(model_variable="bill_depth_mm")
    assert "an interaction that it lacks" in visit.see(model_tab="Checks", check_variable="species")


def test_the_drawn_odds_ratios_are_those_of_the_sentences():
    model = cgapp.fit(cgapp.load(examples.heart()), examples.heart_arrows())
    family = model.families["disease"]
    drawn = effects(family, family.summary(0.9, model.own_units)).set_index("group")
    for group, parent in {"smoker: yes against no": "smoker", "pressure: 10 more": "pressure"}.items():
        stated = cgapp.describe_arrow(model, parent, "disease").particulars.odds_ratio
        assert tuple(drawn.loc[group]) == pytest.approx(stated)
