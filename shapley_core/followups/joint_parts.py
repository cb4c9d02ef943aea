"""Features that go so closely together that their parts of a gap must be read as one.

A regression can trade such features' effects against each other, so it knows the sum of their parts
far better than each. The sets are found from the columns alone: were they chosen by the target's
noise, a sum's range would be too narrow.
"""

from collections.abc import Callable

import numpy as np

from shapley_core.followups.overlap import Overlap
from shapley_core.followups.refits import Refits, ratio
from shapley_core.presentation.sides import JointPart
from shapley_core.support.arrays import Floats

CLOSE = 0.75  # a correlation, over which two parts are joined
NOTABLE = 0.15  # of a part, that others must reach to be mentioned beside it
MOST_SETS = 2


def joint_parts(
    overlap: Overlap, fit: Refits, parts: Floats, margin_of: Callable[[list[int]], float]
) -> list[JointPart]:
    """The sets of features that a reader must know of, the largest first."""
    model, names, sizes = fit.model, list(overlap.features), np.abs(parts)
    moves = overlap.moves(fit)[0, :, None] * model.membership
    sets = _close_sets(moves.T @ np.linalg.solve(model.gram + model.penalty, moves))
    found = []
    for members in sorted(sets, key=lambda members: -sizes[members].max()):
        members.sort(key=lambda at: -sizes[at])
        largest, others = parts[members[0]], parts[members[1:]]
        if abs(largest) <= NOTABLE * sizes.max() or sum(abs(others)) <= NOTABLE * abs(largest):
            continue
        amount, margin = float(parts[members].sum()), margin_of(members)
        if abs(amount) > margin or abs(largest) > margin_of(members[:1]):  # else all may be chance
            features = [names[at] for at in members]
            shown = list(map(overlap.sides.result.request.shown, features))
            is_offset = bool(-others[others * largest < 0].sum() / largest > NOTABLE)
            found.append(
                JointPart(
                    features=features,
                    shown=shown,
                    amount=amount,
                    margin=margin,
                    is_offset=is_offset,
                )
            )
    return found[:MOST_SETS]


def _close_sets(covariances: Floats) -> list[list[int]]:
    """Cluster the parts by the covariances of their errors, joining the closest two each time.

    A total and one of its terms have opposed errors. Among many near copies no two have, but the
    inverse matrix shows how closely their columns correlate.
    """
    sets = np.eye(len(covariances))  # (sets, features)
    while len(sets) > 1:
        of_errors = _correlations(sets @ covariances @ sets.T)
        of_columns = _correlations(np.linalg.pinv(of_errors, hermitian=True))
        closeness = np.triu(np.maximum(-of_errors, of_columns), 1)
        if closeness.max() < CLOSE:
            break
        pair = list(divmod(closeness.argmax(), len(sets)))
        sets = np.vstack([np.delete(sets, pair, axis=0), sets[pair].sum(axis=0)])
    return [np.flatnonzero(members).tolist() for members in sets]


def _correlations(covariances: np.ndarray) -> Floats:
    """Correlations, which are zero for the part of a feature that did not move."""
    deviations = np.sqrt(covariances.diagonal().clip(0))
    return ratio(covariances, np.outer(deviations, deviations))
