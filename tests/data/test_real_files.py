from collections import Counter

import numpy as np
import pandas as pd
import pytest

import cgapp
from cgapp.data import load, read_table

# File: rows used, some discrete columns, and the number of continuous ones.
EXPECTED = {
    "penguins.csv": (333, "species island sex year", 4),
    "penguins_raw.csv": (344, "Species Island Sex studyName", 6),
    "titanic_seaborn.csv": (891, "sex deck alive class embarked who", 2),
    "mtcars.csv": (32, "cyl vs am gear carb", 6),
    "auto-mpg.csv": (392, "origin cylinders", 6),
    "processed.cleveland.data": (297, "", 5),
    "student-mat.csv": (395, "school Medu failures health", 5),
    "bank.csv": (4521, "job month pdays previous y", 5),
    "birthwt.csv": (189, "low race smoke ht ui ptl ftv", 3),
    "ksl.txt": (1083, "Hyp Smok Alc Work Sex Year", 3),
    "ames_kaggle_train.csv": (1460, "MSSubClass Alley Neighborhood PoolArea", 9),
    "sachs.2005.continuous.txt": (7466, "", 11),
    "datasets.xlsx": (32, "cyl vs am gear carb", 6),
    "deaths.xlsx": (12, "Profession", 1),
    "auto8.dta": (74, "rep78 foreign", 9),
    "electric.sav": (240, "FIRSTCHD VITAL10 CHD", 6),
    "balance-scale.csv": (625, "class left_weight", 0),
    "tic-tac-toe.csv": (958, "class top_left", 0),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_rows_and_types(shared, name):
    rows, discrete, continuous = EXPECTED[name]
    data = load(shared / "data/real" / name)
    assert (data.rows, len(data.continuous)) == (rows, continuous)
    assert set(discrete.split()) <= set(data.discrete)


def test_gaps_are_levels_only_where_they_mean_that_there_is_none(shared):
    houses = load(shared / "data/real/ames_kaggle_train.csv")
    # The columns for which the table's own description defines NA as "no garage", "no basement" and so on.
    described = "Alley BsmtQual BsmtCond BsmtExposure BsmtFinType1 BsmtFinType2 FireplaceQu GarageType GarageFinish"
    described += " GarageQual GarageCond PoolQC Fence MiscFeature"
    levelled = {name for name, levels in houses.levels.items() if "(missing)" in levels}
    assert levelled == {*described.split(), "GarageYrBlt"}
    passengers = load(shared / "data/real/titanic_seaborn.csv")
    assert passengers.frame[["age", "deck"]].isna().sum().tolist() == [177, 688]


def test_pure_noise_stays_out(shared):
    arrows = 0
    for seed, name in enumerate(2 * list(EXPECTED)):
        table, random = read_table(shared / "data/real" / name), np.random.default_rng(seed)
        noise = {f"noise {i}": random.choice(list("abcd")[: random.integers(2, 5)], len(table)) for i in range(8)}
        noise |= {f"noise {i}": random.normal(size=len(table)) for i in range(8, 11)}
        data = load(table.assign(**noise), incomplete="drop" if seed >= len(EXPECTED) else None)
        best = cgapp.learn(data, top=1, effort=0.2).networks[0]
        arrows += sum(not noise.keys().isdisjoint(arrow) for arrow in best.arrows)
    assert arrows <= 0.5 * 2 * len(EXPECTED)


def test_no_tied_measurement_gathers_parents_without_end(shared):
    data = load(shared / "data/real/ames_kaggle_train.csv")
    arrows = (
        cgapp.learn(data, cgapp.Prior(regression="separate"), method="greedy", restarts=0, top=1).networks[0].arrows
    )
    assert max(Counter(child for parent, child in arrows if parent in data.discrete).values()) <= 6


def test_binning_lets_blood_pressure_precede_survival(shared):
    path, rules = shared / "data/real/electric.sav", cgapp.Constraints(tiers=[["DBP58"], ["VITAL10"]])
    data = load(path)
    assert any("“CHD” can be worked out from “FIRSTCHD”" in note for note in data.notes)
    assert rules.unexaminable(data, cgapp.Prior(regression="separate")) == (("DBP58", "VITAL10"),)
    assert rules.allowed(load(path, bins={"DBP58": 3}), cgapp.Prior(regression="separate")).loc["DBP58", "VITAL10"]


def test_samples_from_gaussian_networks_are_taken_as_they_are(shared):
    for path in (shared / "data/recovery").glob("*0.csv"):
        data = load(path)
        assert data.continuous == tuple(pd.read_csv(path).select_dtypes("number"))
        assert not data.log_jacobian.any()


def test_leaving_out_the_class_of_a_passenger_leaves_out_its_copy(shared):
    data = load(shared / "data/real/titanic_seaborn.csv", ignore=["class"])
    assert not {"class", "pclass"} & set(data.variables)
