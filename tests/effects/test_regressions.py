"""The estimate and its interval under one adjustment set, against plain versions."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import cgapp
from cgapp import Question
from cgapp.effects import adjusted_effect
from cgapp.effects.confounding import robustness_value
from cgapp.effects.mixing import mixed
from cgapp.effects.regressions import Student
from tests.effects.studies import g_computation, least_squares


def patients(rows, seed=0):
    random = np.random.default_rng(seed)
    age, site = random.normal(50, 10, rows), random.choice(list("abc"), rows)
    dose = 0.1 * age + random.normal(size=rows)
    treated = random.random(rows) < special.expit((age - 50) / 10)
    score = 2 * treated + 0.3 * age + dose + (site == "b") + random.normal(0, 2, rows)
    died = random.random(rows) < special.expit(-7 + treated + 0.08 * age + 0.3 * dose)
    words = {name: np.where(flag, "yes", "no") for name, flag in (("treated", treated), ("died", died))}
    return pd.DataFrame({"age": age, "site": site, "dose": dose, "score": score, **words})


def loaded(table, **choices):
    return cgapp.load(table, continuous=[name for name in ("age", "dose", "score") if name in table], **choices)


TABLE = patients(1500)
DATA = loaded(TABLE)


def half(ends):
    return (ends[2] - ends[1]) / 2


@pytest.mark.parametrize("exposure", ["treated", "dose"])
def test_a_mean_is_that_of_least_squares(exposure):
    found = adjusted_effect(DATA, Question(exposure, "score"), ["age", "site"])
    plain = least_squares(TABLE, exposure, "score", ["age", "site"])
    assert found.estimate == pytest.approx(plain[0], rel=1e-9)
    assert half(found) == pytest.approx(half(plain), rel=0.06)


def test_two_groups_get_welchs_standard_error_on_the_outcomes_own_scale():
    random = np.random.default_rng(1)
    few, many = np.exp(random.normal(1, 1, 300)), np.exp(random.normal(0, 1, 900))
    data = cgapp.load(pd.DataFrame({"group": ["b"] * 300 + ["a"] * 900, "pay": np.append(few, many)}))
    assert data.encoding.transformed == ("pay",)
    welch = stats.ttest_ind(few, many, equal_var=False).confidence_interval(0.9)
    assert adjusted_effect(data, Question("group", "pay"))[1:] == pytest.approx(welch, rel=1e-3)


def test_levels_and_values_can_be_chosen():
    means = TABLE.groupby("site").score.mean()
    assert adjusted_effect(DATA, Question("site", "score")).estimate == pytest.approx(means.c - means.a)
    assert adjusted_effect(DATA, Question("site", "score", ["b", "a"])).estimate == pytest.approx(means.a - means.b)
    unit, span = (adjusted_effect(DATA, Question("dose", "score", values)) for values in (None, (6, 4)))
    assert span == pytest.approx([-2 * unit.estimate, -2 * unit.upper, -2 * unit.lower])
    yes, no = (adjusted_effect(DATA, Question("treated", "died", None, level)) for level in (None, "no"))
    assert no == pytest.approx([-yes.estimate, -yes.upper, -yes.lower], rel=1e-4)


@pytest.mark.parametrize(("exposure", "values"), [("treated", None), ("dose", None), ("dose", (4, 6))])
def test_a_risk_is_that_of_g_computation_and_its_bootstrap(exposure, values):
    own = TABLE.dose if exposure == "dose" else TABLE.treated == "yes"
    x, y = np.column_stack([own, TABLE.age]), (TABLE.died == "yes").to_numpy()

    def plain(rows):
        settings = values or ((0, 1) if exposure == "treated" else (x[rows, 0], x[rows, 0] + 1))
        return np.diff(g_computation(x[rows], y[rows], *settings))[0]

    found = adjusted_effect(DATA, Question(exposure, "died", values), ["age"])
    resampled = [plain(rows) for rows in np.random.default_rng(0).integers(len(y), size=(200, len(y)))]
    assert found.estimate == pytest.approx(plain(np.arange(len(y))), rel=2e-3)
    assert half(found) == pytest.approx(1.645 * np.std(resampled), rel=0.12)


def test_a_group_without_events_is_not_taken_for_certainty():
    table = pd.DataFrame({"arm": ["a"] * 200 + ["b"] * 10, "ill": ["yes"] * 20 + ["no"] * 190})
    assert stats.fisher_exact([[20, 180], [0, 10]]).pvalue > 0.5
    found = adjusted_effect(cgapp.load(table), Question("arm", "ill"))
    assert found.lower < -0.1 < 0 < found.upper


@pytest.mark.parametrize("outcome", ["score", "died"])
def test_counts_are_repeated_rows(outcome):
    table = patients(60).assign(n=np.random.default_rng(0).integers(1, 9, 60))
    counted, repeated = loaded(table, counts="n"), loaded(table.loc[table.index.repeat(table.n)].drop(columns="n"))
    one, other = (adjusted_effect(data, Question("treated", outcome), ["age"]) for data in (counted, repeated))
    assert one == pytest.approx(other, rel=1e-4)


def test_subjects_count_once_between_them_and_pair_up_within():
    random, person = np.random.default_rng(2), np.repeat(np.arange(40), 2)
    after, arm = np.tile([0, 1], 40), person % 2
    score = arm + 0.5 * after + random.normal(0, 3, 40)[person] + random.normal(size=80)
    table = pd.DataFrame({"id": person, "arm": np.array(["a", "b"])[arm], "late": after == 1, "score": score})
    data, means = loaded(table, subject="id"), score.reshape(40, 2).mean(axis=1)
    between = stats.ttest_ind(means[1::2], means[::2], equal_var=False).confidence_interval(0.9)
    within = stats.ttest_rel(score[1::2], score[::2]).confidence_interval(0.9)
    assert adjusted_effect(data, Question("arm", "score"))[1:] == pytest.approx(between, abs=0.005)
    assert adjusted_effect(data, Question("late", "score"))[1:] == pytest.approx(within, abs=0.005)


def test_copying_each_subjects_row_adds_no_certainty_about_a_risk():
    table = patients(300)[["age", "treated", "died"]].assign(id=np.arange(300))
    once = adjusted_effect(loaded(table, ignore=["id"]), Question("treated", "died"), ["age"])
    often = adjusted_effect(loaded(pd.concat([table] * 4), subject="id"), Question("treated", "died"), ["age"])
    assert half(often) == pytest.approx(half(once), rel=0.1)


def test_a_mixtures_interval_is_that_of_draws_from_it():
    parts, random = [Student(0, 1, 5), Student(4, 0.5, np.inf)], np.random.default_rng(0)
    draws = np.append(random.standard_t(5, 300_000), random.normal(4, 0.5, 100_000))
    assert mixed(parts, [3, 1], 0.9) == pytest.approx([1, *np.quantile(draws, [0.05, 0.95])], abs=0.02)


def test_a_confounder_of_the_stated_strength_explains_the_effect_away():
    """It is built with exactly that partial R² with the exposure and with the outcome."""
    table = TABLE[["age", "dose", "score"]]
    found = cgapp.effect(loaded(table), "dose", "score", rules=cgapp.Constraints(tiers=[[name] for name in table]))
    strength, noise = found.hidden_confounder[0], np.random.default_rng(0).normal(size=len(table))
    axes, sizes = np.linalg.qr(np.column_stack([np.ones(len(table)), table, noise]))
    of_dose, of_score, apart = (axes * np.sign(sizes.diagonal())).T[2:]
    rest = np.sqrt(strength) * of_score + np.sqrt(1 - strength) * apart
    hidden = np.sqrt(strength) * of_dose + np.sqrt(1 - strength) * rest
    assert found.adjusted_for == ("age",)
    assert least_squares(table.assign(u=hidden), "dose", "score", ["age", "u"])[0] == pytest.approx(0, abs=1e-6)
    assert robustness_value(0, 1) == 0
