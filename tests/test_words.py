import random
import re

import numpy as np
import pytest

from cgapp import words


def read(shown):
    """A number from its words."""
    scales = {" million": "e6", " billion": "e9", " trillion": "e12", " × 10": "e", ",": "", "−": "-"}
    for word, scale in scales.items():
        shown = shown.replace(word, scale)
    return float(shown.translate(str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")))


def test_a_number_reads_back_and_is_never_in_a_computers_notation():
    rng = np.random.default_rng(0)
    values = [*(rng.normal(size=500) * 10.0 ** rng.integers(-20, 20, 500)), *(10.0**power for power in range(-9, 17))]
    for value in (*values, 0.0, 999_999.9, np.float32(0.5), np.int64(7)):
        for digits in (2, 6):
            shown = words.number(value, digits)
            assert read(shown) == pytest.approx(float(f"{value:.{digits}g}"), rel=1e-12)
            assert not re.search(r"\de|\.0$|^\d{4}", shown)
    assert words.number(10000000000.0) == "10 billion"


@pytest.mark.parametrize("most", [12, 20, 32])
def test_shortened_names_differ_and_fit(most):
    rng = random.Random(most)
    for _ in range(100):
        names = {" ".join(rng.choices(["How often", "a", "→", "do you feel"], k=rng.randint(1, 9))) for _ in range(30)}
        cuts = words.shortened(names, most)
        assert len(set(cuts.values())) == len(names) and max(map(len, cuts.values())) <= most
        assert all(cut == name for name, cut in cuts.items() if len(name) <= most)


def test_shortened_names_show_where_they_differ():
    things = ["price", "staff", "parking"]
    names = [f"How satisfied were you with the {thing} during your last visit?" for thing in things]
    assert all(thing in cut for thing, cut in zip(things, words.shortened(names, 32).values(), strict=True))
    first, second = words.shortened([f"{names[0]} → {names[1]}", f"age – {names[2]}"], 44).values()
    assert re.search("price.* → .*staff", first) and re.search("^age – .*parking", second)
