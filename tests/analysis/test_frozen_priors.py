"""Under a frozen prior, every analysis sees the prior's variables, whatever `load` made of the new rows."""

import pytest

import cgapp
from cgapp.analysis import prior_networks, skewed_arrows
from cgapp.data import examples
from cgapp.prior import aligned, freeze

NETWORK = [("sex", "drug"), ("sex", "w1"), ("w1", "w2")]
ANALYSES = {
    "compare_networks": lambda data, prior: cgapp.compare_networks(data, NETWORK, [], prior).nodes.to_dict(),
    "explain_arrow": lambda data, prior: cgapp.explain_arrow(data, NETWORK, "sex", "w1", prior).verdict,
    "compare_priors": lambda data, prior: cgapp.compare_priors(data, {"own": prior}, iss=[4]).links.to_csv(),
    "prior_networks": prior_networks,
    "skewed_arrows": lambda data, prior: skewed_arrows(data, NETWORK, prior).to_dict(),
}


@pytest.fixture(scope="module")
def males():
    data = cgapp.load(examples.rats().query("sex == 'M'"))
    assert "sex" not in data.variables
    return data


@pytest.mark.parametrize("name", ANALYSES)
def test_a_column_that_is_constant_in_the_new_rows_stays_a_variable(name, rats, males):
    prior = freeze(rats)
    assert ANALYSES[name](males, prior) == ANALYSES[name](aligned(males, prior), prior)


def test_priors_for_different_variables_are_not_compared(rats, males):
    with pytest.raises(cgapp.InputError, match="different variables"):
        cgapp.compare_priors(males, {"frozen": freeze(rats), "fresh": cgapp.Prior()}, iss=[4])
