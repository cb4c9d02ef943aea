"""Stages of features, as figures and sentences show them."""

import numpy as np

from shapley_core.errors import quoted
from shapley_core.explanation import Explanation
from shapley_core.request import Settings
from shapley_core.support.arrays import Ints

NUMERALS = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"


def are_shown(result: Explanation) -> bool:
    """Whether the result has stages to show. SHAP values have none."""
    return bool(result.lineup.order) and not result.fixed_model


def in_stages(result: Explanation, features: Ints) -> Ints:
    """Sort features by stage, and otherwise keep their order."""
    if not are_shown(result):
        return features
    return features[np.argsort(list(map(result.lineup.stage_of, features)), kind="stable")]


def marked(result: Explanation, feature: int, label: str) -> str:
    stage = result.lineup.stage_of(feature)
    return f"{_numeral(stage)} {label}" if are_shown(result) and stage >= 0 else label


def named(result: Explanation, name: str) -> str:
    """A feature's stage, such as "stage 2". Blank if there are none to show."""
    stage = result.lineup.stage_of(result.feature_index(name))
    return f"stage {stage + 1}" if are_shown(result) else ""


def key_to_marks(result: Explanation) -> str:
    return " · ① is credited before ②" if are_shown(result) else ""


def of_pairs(result: Explanation) -> str:
    sentence = "Only features of the same stage are compared, beside all earlier ones."
    return sentence if are_shown(result) else ""


def of_stages(settings: Settings) -> str:
    *listed, last = settings.stages
    steps = [f"{_numeral(at)} {quoted(names, 3)}" for at, names in enumerate(listed)]
    rest = quoted(last) if len(last) < 3 else "the rest"
    return f"Credit goes first to {', then '.join(steps)}, then {_numeral(len(listed))} {rest}."


def _numeral(stage: int) -> str:
    return NUMERALS[stage] if stage < len(NUMERALS) else f"({stage + 1})"
