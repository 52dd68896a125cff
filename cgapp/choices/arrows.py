"""All of an analysis's choices about arrows as one list, so that they are compared and carried over alike."""

from collections.abc import Sequence
from dataclasses import replace

from cgapp.choices.analysis import Analysis
from cgapp.choices.aside import ArrowChoice
from cgapp.data import Dataset
from cgapp.graph import Arrows, as_arrows, logit_arrows


def arrow_choices(analysis: Analysis) -> list[ArrowChoice]:
    """Those in use, the rules first."""
    prior, rules = analysis.prior, analysis.rules
    plain = {
        "required": rules.required,
        "forbidden": rules.forbidden,
        "prior": prior.network,
        "start": analysis.settings.start or (),
    }
    return [
        *(ArrowChoice(role, arrow) for role, arrows in plain.items() for arrow in arrows),
        *(ArrowChoice("belief", arrow, probability) for arrow, probability in prior.beliefs.items()),
        *(ArrowChoice("named", arrow, label) for label, arrows in analysis.named.items() for arrow in arrows),
    ]


def with_arrow_choices(analysis: Analysis, choices: Sequence[ArrowChoice]) -> Analysis:
    """`analysis` with exactly these choices about arrows. An `InputError` if they contradict each other."""

    def arrows(role: str, label: str | None = None) -> Arrows:
        return as_arrows(choice.arrow for choice in choices if (choice.role, choice.detail) == (role, label))

    beliefs = {choice.arrow: choice.detail for choice in choices if choice.role == "belief"}
    settings = analysis.settings
    return replace(
        analysis,
        prior=replace(analysis.prior.with_network(arrows("prior")), beliefs=beliefs),
        rules=replace(analysis.rules, forbidden=arrows("forbidden"), required=arrows("required")),
        settings=settings if settings.start is None else replace(settings, start=arrows("start")),
        named={label: arrows("named", label) for label in analysis.named},
    )


def applies(choice: ArrowChoice, data: Dataset) -> bool:
    """Whether both ends are in use and, if the arrow is part of the prior network, that can have it."""
    in_use = all(name in data.variables for name in choice.arrow)
    return in_use and not (choice.role == "prior" and logit_arrows(data, [choice.arrow]))
