"""Seeded tables with a row for each visit, and with counts."""

import numpy as np
import pandas as pd

from cgapp.data import examples


def growth(subjects=40, times=(8, 10, 12, 14), seed=0, name="Subject"):
    """Like Orthodont: a constant `sex`, and a `size` that carries over from one `age` to the next."""
    random = np.random.default_rng(seed)
    sex = np.arange(subjects) % 2
    sizes = 20 + 3 * sex + np.cumsum(random.normal(1, [[2]] + [[0.7]] * (len(times) - 1), (len(times), subjects)), 0)
    columns = {
        name: np.repeat([f"S{number:02}" for number in range(subjects)], len(times)),
        "sex": np.repeat(np.array(["f", "m"])[sex], len(times)),
        "age": np.tile(times, subjects),
        "size": sizes.T.ravel().round(2),
    }
    return pd.DataFrame(columns)


def workers(seed, people=300, years=8):
    """Like Males, with a `coin` tossed once for each person."""
    random = np.random.default_rng(seed)
    school, ability = random.normal(12, 2, people).round(1), random.normal(0, 1, people)
    each = {
        "nr": 7 * np.arange(people) + 13,
        "school": school,
        "ethnicity": random.choice(list("abc"), people),
        "region": random.choice(list("nesw"), people),
        "coin": random.choice(["heads", "tails"], people),
    }
    table = pd.DataFrame({name: np.repeat(values, years) for name, values in each.items()})
    wage = np.repeat(0.5 * school + ability, years) + random.normal(0, 0.4, people * years)
    return table.assign(year=np.tile(1980 + np.arange(years), people), wage=wage)


def long_rats():
    """The rats with a row for each week, in no order."""
    wide = examples.rats().assign(rat=np.arange(24) + 1)
    long = pd.wide_to_long(wide, "w", "rat", "week").reset_index()[["rat", "sex", "drug", "week", "w"]]
    return long.sample(frac=1, random_state=0, ignore_index=True)


def tallied(seed, lines=70):
    """Counts under which the types, bins, merged levels and transforms differ from those of the bare rows."""
    random = np.random.default_rng(seed)
    group = random.choice(list("abcde"), lines)
    spend = np.where(random.random(lines) < 0.15, 0, random.normal(50, 9, lines).round(1))
    income = random.uniform(1, 100, lines).round(2)
    counts = random.integers(0, 4, lines) + 40 * (spend == 0) + 25 * (income < 12)
    counts[group == "e"] = 1
    age = np.where(random.random(lines) < 0.06, np.nan, random.normal(40, 10, lines).round())
    sex = random.choice(["f", "m", None], lines, p=[0.48, 0.48, 0.04])
    return pd.DataFrame({"group": group, "sex": sex, "spend": spend, "income": income, "age": age, "n": counts})


def repeated(table, counts):
    return table.loc[table.index.repeat(table[counts])].drop(columns=counts).reset_index(drop=True)
