"""Real or noise: a feature is real if its share of the score is clearly above zero, or if it goes
with the target better than shuffled rows do. Holm's correction keeps the chance of any false
verdict in a table to 1 in 20.
"""

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.followups.permutations import PermutationTest
from shapley_core.followups.trends import Series
from shapley_core.support.arrays import Floats, Mask
from shapley_core.theory.intervals import margins, share_influences

TOP_FEATURES = 4
FAMILY_ERROR = 0.03  # under 1 in 20, as a tail can be a little heavier than the one fitted
STRICT_COVERAGE = 0.99  # the least coverage of an interval that settles it without shuffling
ROUNDING = 1e-9  # of the score


def real_features(result: Explanation) -> Mask:
    """Each feature's verdict. Controls are given, not found, so any positive share will do."""
    are_players, shares = result.lineup.player_slice, result.scores.shares
    real = _significant_shares(result)[are_players]
    strength = (shares if result.has_score else result.importances.sum(axis=1))[are_players]
    settled, family = real.copy(), 1.0
    if series := Series.of(result):
        wanders = series.wanders[are_players]
        real = (real & ~wanders) | _changes_with_target(result, series)
        settled, family = real | wanders, 0.5
    if not settled.all():
        test, p_values = PermutationTest(result), np.ones(len(real))
        for stage, players in enumerate(result.lineup.stages):  # each beside all earlier ones
            top = players[np.argsort(-strength[players], kind="stable")[:TOP_FEATURES]]
            undecided = players[~settled[players]]
            p_values[undecided] = test.p_values(undecided, top, stage)
        real[~settled] = holm(p_values[~settled], family * FAMILY_ERROR)
    return result.lineup.by_feature(real, shares[0] > 0)


def _changes_with_target(result: Explanation, series: Series) -> Mask:
    """Each player's verdict by its changes, beside earlier stages and the strongest others."""
    lineup, p_values = result.lineup, np.ones(len(result.lineup.players))
    is_tested = ~series.marks_time[lineup.player_slice]
    for stage, players in enumerate(lineup.stages):
        before = [f for f in range(len(lineup.features)) if lineup.stage_of(f) < stage]
        tested = players[is_tested[players]]
        alone = {player: series.p_value(lineup.feature_of(player), before) for player in tested}
        top = sorted(alone, key=alone.__getitem__)[:TOP_FEATURES]
        for player in tested:
            rivals = [lineup.feature_of(other) for other in top if other != player]
            joined = series.p_value(lineup.feature_of(player), before + rivals)
            p_values[player] = 2 * min(alone[player], joined)
    real = np.zeros(len(p_values), bool)
    real[is_tested] = holm(p_values[is_tested], FAMILY_ERROR)
    return real


def holm(p_values: Floats, level: float) -> Mask:
    """Which tests pass Holm's correction: from the smallest p-value up, until one fails."""
    order = np.argsort(p_values, kind="stable")
    left = len(p_values) - np.arange(len(p_values))
    return np.logical_and.accumulate(p_values[order] * left < level)[np.argsort(order)]


def _significant_shares(result: Explanation) -> Mask:
    scores = result.scores
    if scores.by_block is None or result.request.settings.evaluation == "in-sample":
        return np.zeros(len(scores.shares), bool)
    coverage = max(STRICT_COVERAGE, 1 - FAMILY_ERROR / len(scores.shares))
    below, _ = margins(share_influences(scores.by_block), coverage)
    return (
        scores.shares - max(result.drift, 0) > np.hypot(below, 3 * scores.share_errors) + ROUNDING
    )
