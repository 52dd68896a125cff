"""The analyses that the app comes with."""

from cgapp.choices import Analysis
from cgapp.data import examples, load
from cgapp.effects import Question
from cgapp.graph import Constraints
from cgapp.prior import Prior
from cgapp.ui.history import Step

TRUE_NETWORK = "True network"
"""The name under which a simulated table keeps the arrows that it was drawn from."""
FIRST = "Rats"
EXAMPLES = {
    "Rats": ("rats", "24 rats, with the prior and constraints of Bøttcher's paper."),
    "Palmer penguins": ("penguins", "344 penguins of three species."),
    "Heart disease": ("heart", "2,000 simulated patients with a yes/no outcome, in time tiers."),
    "Simulated": ("simulated", "20 variables from a known network, to compare with what is learned."),
}
"""By label: the table's name in `cgapp.data.examples`, and a line about it."""


def rat_analysis() -> Analysis:
    """The rats, with the prior and constraints of Bøttcher's Table 3."""
    return Analysis(
        data=load(examples.rats(), discrete=["sex", "drug"], continuous=["w1", "w2"], name="Rats"),
        prior=Prior(iss=12, scale="bottcher", arrow_odds=1, regression="separate"),
        rules=Constraints(forbidden=(("drug", "sex"), ("sex", "drug")), tiers=(("w1",), ("w2",))),
        positions={"sex": (-110, -70), "drug": (110, -70), "w1": (-110, 70), "w2": (110, 70)},
    )


def example(label: str) -> Step:
    """An example as it first opens. The rats bring a prior and constraints, and the patients tiers and a question."""
    if label == "Rats":
        analysis = rat_analysis()
    elif label == "Heart disease":
        data, rules = load(examples.heart(), name=f"{label} (simulated)"), Constraints(tiers=examples.HEART_TIERS)
        analysis = Analysis(
            data, rules=rules, named={TRUE_NETWORK: examples.heart_arrows()}, question=Question("smoker", "disease")
        )
    elif label == "Simulated":
        analysis = Analysis(load(examples.simulated(), name=label), named={TRUE_NETWORK: examples.simulated_arrows()})
    else:
        analysis = Analysis(load(examples.penguins(), name=label))
    return Step(analysis, example=label, untouched=True)
