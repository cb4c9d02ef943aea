"""The notes and warnings about a model that the caller had already trained."""

from collections.abc import Iterator

import numpy as np

from shapley_core.errors import quoted
from shapley_core.explanation import SCORE, Explanation
from shapley_core.presentation.warnings import ROUGH_ERROR
from shapley_core.request import Notice
from shapley_core.support.words import counted


def of_numbered_classes(levels: list[str]) -> str:
    return f"The model's classes 0, 1… are taken to be {quoted(levels)}, in that order."


def of_lone_chance(target: str, event: str) -> str:
    return (
        f"The model's number is taken as the chance of {target} = {event}, as it is higher for "
        "those rows."
    )


def of_other_scale(target: str) -> str:
    return f'The model gives a score that is not on the scale of "{target}", so it is not checked.'


def of_unused(kept: list[str], dropped: list[str]) -> Iterator[str]:
    if kept:
        yield f"The model does not use {quoted(kept)}, so each gets exactly zero."
    if dropped:
        yield f"Not used by the model, and not kept with this run: {quoted(dropped)}."


def warnings_of(result: Explanation) -> Iterator[Notice]:
    target = result.data.get(result.target)
    if result.score < 0:
        why = f'check that it predicts "{result.target}" itself, and not its logarithm, say'
        if result.has_classes:
            why = "its chances are off, even if they put the rows in a useful order"
        text = f"On these rows the model does worse than always guessing the average: {why}."
        yield Notice(SCORE, text)
    if target is not None and result.has_classes:
        strays = target[target.notna().to_numpy() & np.isnan(result.truth[:, 0])]
        if len(strays):
            yield Notice(
                "fitted",
                f'The model has no class {quoted(strays.unique(), 3)} of "{result.target}", so its '
                f"score leaves out {counted(len(strays), 'row')}.",
            )
    if (error := result.relative_error) >= ROUGH_ERROR:
        yield Notice(
            "estimates",
            f"The estimates are rough: a typical standard error is {error:.0%} of a typical value. "
            "Four times the background rows, as explain_fitted's background=, halve it.",
        )
