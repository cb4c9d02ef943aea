"""Sentences about the levels and features that a summary leaves out."""

from collections.abc import Container

import numpy as np

from shapley_core.errors import quoted
from shapley_core.explanation import Explanation
from shapley_core.presentation import findings
from shapley_core.presentation.shapes import Shape
from shapley_core.presentation.units import Units
from shapley_core.support.words import counted


def of_levels(shape: Shape) -> str:
    """Counts the levels that a driver's picture lacks. Blanks get a sentence of their own."""
    n_levels = len(shape.labels) - shape.has_blanks
    rare = n_levels - len(shape.along)
    middling = len(np.setdiff1d(shape.along, shape.pictured))
    parts = [f"{middling:,} with effects in between"] if middling else []
    if rare:
        parts.append(f"{rare:,} with too few rows")
    total = f"{n_levels:,} {'values' if shape.is_ordered else 'levels'}"
    found = f"Of {total}, not shown: {' and '.join(parts)}." if parts else ""
    if shape.has_blanks and n_levels not in shape.pictured:
        blanks = counted(int(shape.counts[-1]), "row")
        found += f" {'Also not' if parts else 'Not'} shown: {blanks} where it is missing."
    return found.strip()


def of_features(result: Explanation, output: int, n_listed: int, markers: Container[str]) -> str:
    """Names the features after the first `n_listed`. `markers` have a sentence elsewhere."""
    noise, players = result.is_noise, result.request.settings.players
    ranking = [f for f in result.ranking(output) if result.feature_names[f] in players]
    smaller = [result.feature_names[f] for f in ranking if not noise[f]][n_listed:]
    unproven = [
        name for f in ranking if noise[f] and (name := result.feature_names[f]) not in markers
    ]
    sentences = [findings.of_leaders(result)] if n_listed else []
    if controls := result.request.settings.controls:
        size = Units.of(result, output).size(result.importances[0, output])
        sentences.append(f"Credited first, with {size} on average: {quoted(controls, 6)}.")
    if smaller:
        sentences.append(f"Smaller, but real: {quoted(smaller, 6)}.")
    if unproven:
        why = "Not used by the model" if result.is_fitted else "Not shown to matter, so left out"
        sentences.append(f"{why}: {quoted(unproven, 6)}.")
    return " ".join(sentences)
