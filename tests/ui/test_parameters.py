import numpy as np
import pytest

import cgapp
from cgapp.prior import prior_parameters
from cgapp.ui.prior.parameters import as_numbers, from_numbers, read_cells


def test_the_table_shows_least_squares_and_reads_back_unchanged(rats):
    given = prior_parameters(rats, cgapp.Prior(network=[("sex", "w2"), ("w1", "w2")]))["w2"]
    headings, numbers = as_numbers(rats, "w2", given)
    rows = rats.frame[rats.frame["sex"] == rats.levels["sex"][0]]
    assert headings == ["intercept", "slope of w1", "variance"]
    assert numbers[0, :2] == pytest.approx(np.polyfit(rows["w1"], rows["w2"], 1)[::-1])
    assert from_numbers(given, numbers) == given


def test_typed_probabilities_are_rescaled_and_a_zero_is_refused(rats):
    given = prior_parameters(rats)["sex"]
    assert from_numbers(given, np.array([[1.0, 3.0]])).probabilities == ((0.25, 0.75),)
    with pytest.raises(cgapp.InputError, match="above zero"):
        from_numbers(given, np.array([[0.0, 0.0]]))


def test_cells_are_read_with_either_decimal_mark_and_the_others_keep_their_digits():
    numbers = np.array([[1 / 3, 2.0, 3.0, 4.0]])
    shown = np.char.mod("%.6g", numbers)

    def read(*cells):
        return read_cells(np.array([[shown[0, 0], *cells]], object), shown, numbers).tolist()[0]

    assert read("0,8", " 1e-3", "−0,125") == [1 / 3, 0.8, 0.001, -0.125]
    for cell, reason in [("1,500", "could be 1500 or 1.500"), (None, "an empty cell"), ("1.2.3", "not a number")]:
        with pytest.raises(cgapp.InputError, match=reason):
            read(cell, "3", "4")
