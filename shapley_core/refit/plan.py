"""Chooses exact or sampled from the problem's size. No clock is read, so runs repeat anywhere."""

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_EXACT_PLAYERS
from shapley_core.refit.models.base import Model
from shapley_core.request import Plan, Settings
from shapley_core.theory.pairs import smallest_budget

EXACT_SECONDS = 42  # of one core: what `auto` spends for an exact answer
SAMPLING_SECONDS = 21  # and for an estimate
HOPELESS_HOURS = 48
DEFAULT_BUDGETS = 128, 4_096
LARGEST_BUDGET = 65_536
ONE_BY_ONE_CELLS = 1_000_000  # below this, even a closed form is passed over for the cache


def make_plan(model: Model, settings: Settings, *, on_cluster: bool = False) -> Plan:
    n = model.problem.n_players
    exact = _exact_plan(model)
    if settings.method == "exact":
        if exact and (on_cluster or exact.seconds < HOPELESS_HOURS * 3600):
            return exact
        reason = "is past the limit" if n > MAX_EXACT_PLAYERS else "would take days"
        raise ShapleyError(
            f"An exact run over {n} features needs 2^{n} models, which {reason}. "
            'Use the method "sampled", which gives error bars, or group or drop features.'
        )
    if settings.budget is None:
        budget = _default_budget(model)
        affordable = exact and (exact.seconds <= EXACT_SECONDS or 2**n <= 2 * budget)
        if exact and affordable and settings.method == "auto":
            return exact
    elif (budget := int(settings.budget)) < smallest_budget(n):
        raise ShapleyError(
            f"A budget of {budget:,} is too small for {n} features. "
            f"Allow at least {smallest_budget(n):,} coalitions."
        )
    if exact and budget >= 2**n:
        return exact
    budget = min(budget, LARGEST_BUDGET) // 2 * 2
    return Plan("sampled", budget, model.seconds(budget))


def _exact_plan(model: Model) -> Plan | None:
    if model.problem.n_players > MAX_EXACT_PLAYERS:
        return None
    count = 2**model.problem.n_players
    many = count > 256 or count * model.problem.shape[0] > ONE_BY_ONE_CELLS
    if many and (seconds := model.closed_form_seconds()) is not None:
        return Plan("closed-form", count, seconds)
    return Plan("exact", count, model.seconds(count))


def _default_budget(model: Model) -> int:
    """The largest affordable round number, but enough for the errors to mean something."""
    fewest, most = DEFAULT_BUDGETS
    budgets = np.arange(fewest, most + 1, fewest)
    affordable = [b for b in budgets.tolist() if model.seconds(b) <= SAMPLING_SECONDS]
    return max([fewest, 4 * model.problem.n_players, *affordable])
