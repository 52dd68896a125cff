"""What becomes of the question when the table changes."""

from dataclasses import replace

from cgapp.choices.analysis import Analysis


def with_fitting_question(analysis: Analysis) -> tuple[Analysis, list[str]]:
    """The question in use if the table has both its variables, and set aside if not; and what could not be kept.

    Levels or values that the variables no longer have give way to the defaults.
    """
    data, question, lost = analysis.data, analysis.question or analysis.aside.question, []
    if question is None:
        return analysis, []
    if not replace(question, compare=None, outcome_level=None).fits(data):
        return replace(analysis, question=None, aside=replace(analysis.aside, question=question)), []
    if not replace(question, outcome_level=None).fits(data):
        question, lost = replace(question, compare=None), [f"the values of {question.exposure} to compare"]
    if not question.fits(data):
        question, lost = replace(question, outcome_level=None), [*lost, f"the chosen level of {question.outcome}"]
    return replace(analysis, question=question, aside=replace(analysis.aside, question=None)), lost
