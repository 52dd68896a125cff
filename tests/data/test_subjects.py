"""Several rows for one subject: finding the subject, counting it once, and putting its times side by side."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.analysis.parts import fold_of, random_part
from cgapp.data import examples, rearranged, revise
from tests.data.panels import growth, long_rats, workers

STACKED = Path(__file__).parent / "cases/stacked-forms.csv"


def topics(data):
    return {note.topic for note in data.review}


def coin_is_linked(data):
    return any("coin" in arrow for arrow in cgapp.learn(data, top=1).networks[0].arrows)


def test_a_coin_tossed_once_for_each_person_is_linked_to_nothing():
    tables = [workers(seed) for seed in range(10)]
    assert sum(coin_is_linked(cgapp.load(table)) for table in tables) == 0
    assert sum(coin_is_linked(cgapp.load(table, subject=False)) for table in tables) >= 8
    assert {"school", "wage"} in map(set, cgapp.learn(cgapp.load(tables[0])).networks[0].arrows)


def test_columns_of_the_subject_score_as_with_one_row_each():
    table = workers(0).sample(frac=0.6, random_state=0)
    choices = {"ignore": ["year", "wage"], "continuous": ["school"]}
    long, short = cgapp.load(table, **choices), cgapp.load(table.drop_duplicates("nr"), **choices)
    arrows = [("coin", "school"), ("region", "coin")]
    assert long.cases == short.rows
    assert cgapp.score(long, arrows) == pytest.approx(cgapp.score(short, arrows), rel=1e-10)


def test_a_found_subject_is_said_and_can_be_refused():
    data = cgapp.load(growth())
    assert (data.layout.subject, data.extent) == ("Subject", "160 rows of 40 subjects")
    assert any("“Subject” was taken" in note and "subject=False" in note for note in data.notes)
    assert "Subject" not in data.variables
    assert cgapp.load(growth(), ignore=["Subject"]).cases == 40
    for choices in ({"subject": False}, {"discrete": ["Subject"]}):
        assert cgapp.load(growth(), **choices).weights is None


@pytest.mark.parametrize(
    ("change", "taken", "offered"),
    [
        (lambda t: t.rename(columns={"Subject": "Tree"}), True, False),
        (lambda t: t.drop(columns="sex"), True, False),
        (lambda t: t.drop(columns="age"), True, False),
        (lambda t: t.drop(columns=["sex", "age"]), False, True),
        (lambda t: t.rename(columns={"Subject": "school_id"}), False, True),
        (lambda t: t[:24], False, True),
        # Each survey numbers its own respondents from 1.
        (
            lambda t: t.assign(sex=t.sex.sample(frac=1, random_state=0).to_numpy(), size=np.sin(t.index**2)),
            False,
            False,
        ),
        (lambda t: pd.concat([t[::4], t[::4]]), False, False),
    ],
)
def test_a_subject_is_taken_only_where_it_is_clear(change, taken, offered):
    data = cgapp.load(change(growth()))
    assert (data.layout.subject is not None, "subject" in topics(data)) == (taken, offered)


def test_no_real_file_has_a_subject(shared):
    for path in sorted((shared / "data/real").iterdir()):
        assert topics(cgapp.load(path)).isdisjoint({"subjects", "subject", "counts"}), path.name


def test_names_of_subjects_are_taken_as_written():
    names = np.repeat(["a1", "A1", "99", "1.1", "1.10", "", ""], 2)
    data = cgapp.load(pd.DataFrame({"who": names, "x": np.sin(np.arange(14))}), subject="who")
    assert data.cases == 9
    assert any("empty in rows 11, 12, 13 and 14" in note for note in data.notes)


def test_resamples_and_folds_keep_a_subject_whole():
    data = cgapp.load(growth().sample(frac=0.8, random_state=1))
    names, sizes = data.table.Subject.to_numpy(), data.table.Subject.value_counts()
    part = pd.Series(names[random_part(data, 0.5, [0]).used]).value_counts()
    assert len(part) == 20
    assert (part == sizes[part.index]).all()
    held = []
    for fold in range(5):
        rest, rows, _ = fold_of(data, fold, 5, seed=0)
        assert set(names[rest.used]).isdisjoint(names[rows])
        held += rows.tolist()
    assert sorted(held) == list(range(data.rows))
    assert "63% of the subjects" in cgapp.bootstrap(data, resamples=2).verdict


def test_cross_validation_is_as_unsure_as_with_one_row_each():
    table, choices = workers(1, people=60), {"ignore": ["year", "wage"], "continuous": ["school"]}
    long, short = cgapp.load(table, **choices), cgapp.load(table.drop_duplicates("nr"), **choices)
    ours, theirs = (cgapp.cross_validate(data, [[("coin", "region")], []], folds=4) for data in (long, short))
    pd.testing.assert_frame_equal(ours.table, theirs.table)


def test_the_rats_in_long_form_give_table_3():
    data = cgapp.load(long_rats(), subject="rat", time="week")
    assert data.tiers == (("sex", "drug"), ("w1",), ("w2",))
    by_rat = data.table.set_index("rat").sort_index().reset_index(drop=True)
    pd.testing.assert_frame_equal(by_rat, examples.rats(), check_dtype=False)
    case = json.loads((Path(__file__).parents[1] / "reference/rats.json").read_text())["table 3"]
    prior = cgapp.Prior(iss=case["iss"], scale=case["scale"], network=case["prior_network"], arrow_odds=1)
    rules = cgapp.Constraints(forbidden=[("sex", "drug"), ("drug", "sex")], tiers=data.tiers)
    assert case["constrained"]
    found = cgapp.learn(data, prior, rules, top=200).networks
    assert [n.log_score for n in found] == pytest.approx([each["log_score"] for each in case["ranking"]], abs=1e-6)


def test_a_wide_table_is_the_pivot_and_missed_visits_are_gaps():
    table = growth().drop(index=[3, 9]).sample(frac=1, random_state=0)
    data = cgapp.load(table, time="age")
    expected = table.pivot_table("size", "Subject", "age").add_prefix("size").rename_axis(columns=None)
    pd.testing.assert_frame_equal(data.table.set_index("Subject").sort_index().iloc[:, 1:], expected)
    assert data.variables == ("sex", "size8", "size10", "size12", "size14")
    assert any("Missed visits are gaps: 2 of 160" in note for note in data.notes)
    again = cgapp.load(data.as_read, **data.choices)
    assert (again.encoding, again.used.tolist()) == (data.encoding, data.used.tolist())


def test_pairs_are_successive_visits():
    table = growth(times=range(8)).drop(index=[3])
    assert "pairs" in topics(cgapp.load(table))
    data = cgapp.load(table, time="age", pairs=True)
    expected = table.merge(
        table.assign(age=table.age - 1), on=["Subject", "sex", "age"], suffixes=("_before", "_after")
    )
    pd.testing.assert_frame_equal(data.table, expected, check_dtype=False)
    assert (data.tiers, data.cases) == ((("sex",), ("age",), ("size_before",), ("size_after",)), 40)


def test_irregular_times_are_offered_as_pairs_only():
    table = growth().assign(age=lambda t: t.age + t.index / 1000)
    assert topics(cgapp.load(table)) & {"time", "pairs"} == {"pairs"}
    assert cgapp.load(table, time="age", pairs=True).rows == 120
    with pytest.raises(cgapp.InputError, match=r"160 different times.*pairs"):
        cgapp.load(table, time="age")


@pytest.mark.parametrize(
    "labels",
    [["pre", "mid", "post"], ["baseline", "week 2", "week 10"], ["spring", "summer", "autumn"],
     ["2023-12-30", "2024-01-06", "2024-02-01"]],
)  # fmt: skip
def test_times_in_words_keep_their_order(labels):
    table = growth(times=labels)
    table = table if labels[0] == "spring" else table[::-1]
    assert cgapp.load(table, subject="Subject", time="age").tiers[1:] == tuple((f"size_{each}",) for each in labels)


def test_a_choice_for_a_column_holds_at_each_time_unless_that_has_its_own():
    data = cgapp.load(growth(), time="age", bins={"size": 2}, continuous=["size10"], ignore=["size14"])
    assert (data.discrete, data.continuous) == (("sex", "size8", "size12"), ("size10",))
    assert rearranged(data).choices == {"bins": {"size": 2}}
    assert revise(data, {"time": "age"}).continuous == ("size8", "size10", "size12", "size14")


def test_stacked_forms_are_joined():
    data = cgapp.load(STACKED)
    assert data.extent == "90 rows of 30 subjects"
    assert cgapp.learn(data).networks[0].arrows == (("sex", "weight"),)
    assert cgapp.load(STACKED, time="redcap_repeat_instance").tiers[:2] == (("sex",), ("pulse1", "weight1"))


def test_two_forms_of_one_visit_are_one_visit():
    table = growth().assign(pulse=lambda t: 70 + 9 * np.sin(t.index))
    forms = [table[["Subject", "age", name]].assign(form=name) for name in ("size", "pulse")]
    stacked = pd.concat([table[["Subject", "sex"]].drop_duplicates(), *forms])
    pd.testing.assert_frame_equal(cgapp.load(stacked, time="age").frame, cgapp.load(table, time="age").frame)


def test_forms_that_are_filled_in_once_become_one_row():
    table = growth()[::4].drop(columns="age").reset_index(drop=True)
    stacked = pd.concat([table[["Subject", name]].assign(form=name) for name in ("sex", "size")])
    pd.testing.assert_frame_equal(cgapp.load(stacked).frame, cgapp.load(table).frame)


def test_an_event_at_one_visit_is_not_spread_to_the_others():
    table = growth().assign(event=lambda t: np.where(t.index % 7 == 2, np.where(t.index % 2, "fall", "rash"), None))
    assert cgapp.load(table).table.event.count() == table.event.count()
    assert "event10" in cgapp.load(table, time="age").table


def blank(name, rows):
    return lambda table: table.assign(**{name: table[name].mask(table.index.isin(rows))})


@pytest.mark.parametrize(
    ("change", "choices", "message"),
    [
        (
            lambda t: pd.concat([t, t[5:6]]),
            {},
            "Subject “S01” has more than one “size” at “age” “10”: in rows 6 and 161",
        ),
        (blank("age", [2, 6]), {}, "“age” has no time in rows 3 and 7"),
        (blank("Subject", [2]), {}, "names no subject in row 3"),
        (blank("Subject", range(160)), {}, "“Subject” has no values in any row"),
        (blank("age", range(160)), {}, "“age” has no values in any row"),
        (lambda t: t, {"time": "sex"}, "never changes within a subject"),
        (lambda t: t, {"ignore": ["size"]}, "No column in use changes"),
        (lambda t: t, {"subject": False}, "another column must name their subject"),
        (lambda t: t, {"subject": ["Subject"]}, "the name of one column"),
        (lambda t: t, {"time": None, "pairs": True}, "need a time"),
        (lambda t: t, {"ignore": ["size9"]}, "no column “size9”"),
        (lambda t: t.drop(columns="Subject"), {"subject": None}, "say which column names their subject"),
    ],
)
def test_bad_input_is_named(change, choices, message):
    with pytest.raises(cgapp.InputError, match=message):
        cgapp.load(change(growth()), **{"subject": "Subject", "time": "age"} | choices)
