"""What to do about a row: the one change of a cell that moves its prediction furthest.

A change counts only if rows like it have the new value, and if the gain is beyond noise.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scipy

from shapley_core.data.columns import UNSEEN
from shapley_core.data.combinations import BLANK, Combinations
from shapley_core.errors import ShapleyError, unknown
from shapley_core.explanation import Choice, Explanation
from shapley_core.followups import replay
from shapley_core.followups.assessment import verdicts
from shapley_core.followups.change_noise import ChangeNoise
from shapley_core.followups.changes import calendar_of
from shapley_core.presentation.proposals import TIED, WITHIN_NOISE, Proposals
from shapley_core.presentation.units import Units
from shapley_core.refit.game import Resources
from shapley_core.refit.models.fixed import CHUNK_ROWS, FixedModel
from shapley_core.request import Request
from shapley_core.support.arrays import Floats, Ints

FEW_ROWS = 0.1  # of all, with any new value open to them, under which a column is tied to others
DOUBT = 0.01  # at most, that a column without an effect gets any proposal
MOST_CONTRASTS = 10  # of a number; neighbouring ones err together
CERTAIN = 1e-3  # a chance is kept this far from 0 and 1
LEAST_CHANCE = 0.005  # that is worth a change
SECONDS_PER_CELL = 3e-5  # of a changeable column, nominally


def actions(
    result: Explanation,
    features: Iterable[str] | str,
    output: Choice = None,
    *,
    lower: bool = True,
    resources: Resources | None = None,
) -> pd.DataFrame:
    """Each row's best single change, among those that similar rows have and that are beyond noise.

    These are the model's associations, to be tested. They are not known effects.

    Parameters
    ----------
    result : a finished run, or a subset of one.
    features : the columns that can be changed. A group or a date stands for each of its columns.
    output : the class; by default the event.
    lower : whether a lower prediction is better.

    Returns
    -------
    A frame with the rows' own index: the `feature` to change, the value to change it `to`, the
    `prediction`, and what it would be `then`. A row without such a change has only its prediction.
    A rate or a logarithm is predicted in the units that the figures show.

    Examples
    --------
    >>> followups.actions(result, ["district"], lower=False)["to"].mode()[0]
    'harbour'
    """
    result = replay.up_to_date(result, resources=resources)
    output, names = result.output_index(output), changeable(result, features)
    found = proposals(result, names, output, lower=bool(lower), resources=resources)
    ends = np.array([result.predictions[:, output], found.then])
    if not result.has_classes:
        ends = Units.of(result, output).levels(ends)
    changes = pd.DataFrame(found.changes, columns=["feature", "to"], dtype=object)
    changes = changes.reindex(found.chosen).set_axis(result.data.index).astype({"feature": "str"})
    return changes.assign(prediction=ends[0], then=ends[1])


def changeable(result: Explanation, features: Iterable[str] | str) -> tuple[str, ...]:
    """The columns that these names stand for."""
    settings = result.request.settings
    known = {date: own for date in settings.dates if (own := calendar_of(result, [date]))}
    known |= settings.features | {name: [name] for name in settings.columns}
    is_one = isinstance(features, str) or not isinstance(features, Iterable)
    names = [str(name) for name in ([features] if is_one else features)]
    if not names:
        raise ShapleyError("Name at least one column that can be changed.")
    for name in names:
        if name not in known:
            raise unknown("feature", name, known)
    wanted = {column for name in names for column in known[name]}
    return tuple(name for name in settings.columns if name in wanted)


@replay.remembered
def combinations_of(request: Request) -> Combinations:
    return Combinations(request.table[request.settings.columns])


def proposals(
    result: Explanation,
    names: tuple[str, ...],
    output: int,
    *,
    lower: bool,
    resources: Resources | None = None,
) -> Proposals:
    """The best change in these columns for each row of a result that is up to date."""
    replay.job_of(result)  # raises if there is no model to ask
    resources, count = replay.resources_for(result, resources), len(result.data)
    known = _known(result, output, lower)
    if new := [name for name in names if name not in known]:
        resources.check_time(SECONDS_PER_CELL * count * len(new))
        search = _Search(result, output, -1 if lower else 1)
        for done, name in enumerate(new):
            resources.report(done, len(new))
            known[name] = search.best(name)
    changes: list[tuple[str, Any]] = []
    chosen, then = np.full(count, -1), np.full(count, np.nan)
    for name in names:
        own = known[name]
        is_best = (own.chosen >= 0) & ~((then <= own.then) if lower else (then >= own.then))
        chosen[is_best], then[is_best] = len(changes) + own.chosen[is_best], own.then[is_best]
        changes += [(name, value) for value in own.values]
    idle = {name: known[name].why_none for name in names if not known[name].values}
    return Proposals(result, output, lower, idle, changes, chosen, then)


@dataclass(frozen=True, eq=False)
class _Best:
    """Each row's best change in one column."""

    values: list[Any]
    chosen: Ints  # among the values; -1 for none
    then: Floats
    why_none: str  # if there are no values


@replay.remembered
def _known(result: Explanation, output: int, lower: bool) -> dict[str, _Best]:
    """The columns that have been searched, so that one more costs only its own time."""
    return {}


_noise_of = replay.remembered(ChangeNoise)


class _Search:
    """Tries new values in all the rows. `sign` is 1 if a higher prediction is better."""

    def __init__(self, result: Explanation, output: int, sign: int) -> None:
        self.result, self.output, self.sign = result, output, sign
        self.model, self.table = replay.full_model(result), combinations_of(result.request)
        self.noise = _noise_of(replay.job_of(result), output)
        self.rows = replay.encoded(result, np.arange(len(result.data)))
        self.cells = np.where(np.isnan(self.rows), BLANK, self.rows)
        self.now = _predicted(self.model, self.rows)[:, output]

    def best(self, name: str) -> _Best:
        column, count = self.table.names.index(name), len(self.rows)
        values: list[Any] = []
        chosen, then = np.full(count, -1), np.full(count, np.nan)
        if not verdicts(self.result)[self.model.problem.features[column]]:
            return _Best(values, chosen, then, WITHIN_NOISE)
        options = self.options(column)
        for holder, rows, predicted in self.gains(column, options):
            is_best = ~(self.sign * then[rows] >= self.sign * predicted)
            chosen[rows[is_best]], then[rows[is_best]] = len(values), predicted[is_best]
            values.append(self.table.table[name].iloc[holder])
        n_open = len(np.unique(np.concatenate([[], *options.values()])))
        return _Best(values, chosen, then, TIED if n_open < FEW_ROWS * count else WITHIN_NOISE)

    def options(self, column: int) -> dict[int, Ints]:
        """The rows that could have each new value, which is given by a row of the table."""
        table, own, found = self.table, self.cells[:, column], {}
        # A blank category can mean "none", but to fill in a number changes only the record.
        can_change = own != (UNSEEN if table.encoders[column].levels else BLANK)
        holders, offered = table.on_offer(column, self.cells)
        for holder, is_offered in zip(holders.tolist(), offered.T, strict=True):
            value = table.values[holder, column]
            rows = np.flatnonzero(can_change & (own != value) & is_offered)
            found[holder] = rows[~table.clashes(column, value, self.cells[rows]).any(axis=1)]
        return found

    def gains(self, column: int, options: dict[int, Ints]) -> Iterator[tuple[int, Ints, Floats]]:
        """Yield each option with the rows that gain from it beyond noise, and their predictions."""
        table = self.table
        moved = [column, *map(table.names.index, calendar_of(self.result, [table.names[column]]))]
        contrasts = max(len(options) * (len(options) - 1) // 2, 1)
        if table.is_continuous[column]:
            contrasts = min(contrasts, MOST_CONTRASTS)
        for holder, rows in options.items():
            after = self.rows[rows]
            after[:, moved] = table.values[holder, moved]
            shown, margins = self.noise.contrast(self.rows[rows], after, DOUBT / 2 / contrasts)
            if not (kept := self.sign * shown > margins).any():
                continue
            clear, new = rows[kept], _predicted(self.model, after[kept])[:, self.output]
            then, size = self._moved(clear, new)
            kept = self.sign * size > margins[kept]
            if kept.any():
                yield holder, clear[kept], then[kept]

    def _moved(self, rows: Ints, new: Floats) -> tuple[Floats, Floats]:
        """The rows' own predictions, moved as the full model's are, and that move beside noise.

        A chance moves by its log-odds. Near 0 or 1 that is few points, and so is its noise, so the
        move is judged by what it would be for an average row.
        """
        own, problem = self.result.predictions[rows, self.output], self.model.problem
        if not problem.has_classes:
            then = np.maximum(
                own + new - self.now[rows], 0 if problem.is_never_negative else -np.inf
            )
            return then, then - own
        start, after, before = scipy.special.logit(
            np.clip([own, new, self.now[rows]], CERTAIN, 1 - CERTAIN)
        )
        then = scipy.special.expit(start + after - before)
        is_visible = self.sign * (then - own) >= LEAST_CHANCE
        return then, (after - before) * self.noise.spread * is_visible


def _predicted(model: FixedModel, rows: Floats) -> Floats:
    return np.vstack(
        [model(part) for part in np.split(rows, range(CHUNK_ROWS, len(rows), CHUNK_ROWS))]
    )
