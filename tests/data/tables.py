"""Small tables for the tests of reading and typing."""

import io

import numpy as np
import pandas as pd

from cgapp.data import load

HOSTILE = ["<b>x</b>", "</script>", "<a href=x>", "a.b[0]", "$x$", "*y*", "a|b:c", "größe", "体重"]


def clean(rows=40):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "town": random.choice(["Århus", "São Paulo", "Köln"], rows),
            "dose": random.choice([1, 2, 3], rows),
            "weight": random.normal(70, 9, rows).round(2),
            "income": random.normal(30_000, 4000, rows).round(1),
        }
    )


def from_text(text, charset_of_file="utf-8", **choices):
    return load(io.BytesIO(text.encode(charset_of_file)), **choices)


def beside_a_measurement(**columns):
    """A table with these columns and one that is always usable."""
    frame = pd.DataFrame(columns)
    return frame.assign(anchor=np.random.default_rng(1).normal(size=len(frame)))


def assert_same(data, expected):
    assert data.variables == expected.variables
    assert data.levels == expected.levels
    np.testing.assert_array_equal(data.codes, expected.codes)
    np.testing.assert_allclose(data.values, expected.values, rtol=1e-12)


def said(data, *parts):
    """Whether one note holds all of these texts, both in `notes` and in what the Data page reviews."""
    reviewed = [note.text for note in data.review]
    return all(any(all(part in text for part in parts) for text in texts) for texts in (data.notes, reviewed))
