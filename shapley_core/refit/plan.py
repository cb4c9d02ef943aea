"""Chooses the method from the problem's size. No clock is read, so runs repeat anywhere."""

from dataclasses import replace

import numpy as np

from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_BUDGET, MAX_EXACT_PLAYERS
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.request import Plan, Request, Settings
from shapley_core.theory.pairs import smallest_budget

EXACT_SECONDS = 25  # of one core: what `auto` spends for an exact answer
SAMPLING_SECONDS = 21  # and for an estimate
HOPELESS_HOURS = 48
DEFAULT_BUDGETS = 128, 4_096
SHARES_SECONDS = 3  # for the coalitions that score a run by branches
FEWEST_FOR_SHARES, MOST_FOR_SHARES = 10, 512
LARGEST_EFFORT = 1e100  # past this, every branch is taken
USUAL_WALK = 0.55  # of the nominal time: real tables prune more, and often meet the tolerance
REFINE_FACTOR = 4
SMALL_STAGE = 8  # coalitions; such stages are exact, and all trained together
REFINED_UP_TO_SECONDS = 3_600
ONE_BY_ONE_CELLS = 1_000_000  # below this, even a closed form is passed over for the cache


def make_plan(model: Model, settings: Settings, *, on_cluster: bool = False) -> Plan:
    if not model.problem.lineup.order:
        plan = _plan_of_game(model, settings, on_cluster)
        return replace(plan, seconds=model.usual_pace * plan.seconds)
    plans, left_alone = [], replace(settings, budget=None, effort=None)
    counts = [2 ** len(players) for players in model.problem.lineup.stages]
    together = sum(count for count in counts if count <= SMALL_STAGE)
    each = model.seconds(together + 1) / (together + 1)
    for number, count in enumerate(counts):
        if count <= SMALL_STAGE and settings.method in ("auto", "exact"):
            plans.append(Plan("exact", count, each * count))
            continue
        # Under `auto`, a budget or an effort is only for the stages that need an estimate.
        usual = _plan_of_game(stage := model.of_stage(number), left_alone, on_cluster)
        plans.append(usual if usual.exact else _plan_of_game(stage, settings, on_cluster))
    return Plan.of_stages(plans)


def _plan_of_game(model: Model, settings: Settings, on_cluster: bool) -> Plan:
    n = model.problem.n_players
    exact = _exact_plan(model)
    if settings.method == "branches" or settings.effort is not None:
        return _branches_plan(model, settings, on_cluster)
    if settings.method == "exact":
        if exact and (on_cluster or exact.seconds < HOPELESS_HOURS * 3600):
            return exact
        reason = "is past the limit" if n > MAX_EXACT_PLAYERS else "would take days"
        raise ShapleyError(
            f"An exact run over {n} features needs 2^{n} models, which {reason}. "
            'Use the method "auto", which gives error bars, or group or drop features.'
        )
    if settings.budget is None:
        budget = _default_budget(model)
        affordable = exact and (exact.seconds <= EXACT_SECONDS or 2**n <= 2 * budget)
        if exact and affordable and settings.method == "auto":
            return exact
        if settings.method == "auto" and model.walker:
            return _branches_plan(model, settings, on_cluster)
    elif (budget := int(settings.budget)) < smallest_budget(n):
        raise ShapleyError(
            f"A budget of {budget:,} is too small for {n} features. "
            f"Allow at least {smallest_budget(n):,} coalitions."
        )
    if exact and budget >= 2**n:
        return exact
    budget = min(budget, MAX_BUDGET) // 2 * 2
    return Plan("sampled", budget, model.seconds(budget))


def refined(request: Request, done: Plan) -> Request | None:
    """The same run with smaller errors, if there is one."""
    if rough := [stage for stage in done.stages if not stage.exact]:
        better = refined(
            request, max(rough, key=lambda stage: (stage.effort or 0, stage.n_coalitions))
        )
        return better and better.changed(method=request.settings.method)
    budget = min(REFINE_FACTOR * done.n_coalitions, MAX_BUDGET)
    if done.effort and done.effort < LARGEST_EFFORT and done.seconds < REFINED_UP_TO_SECONDS:
        budget, effort = max(budget, FEWEST_FOR_SHARES), REFINE_FACTOR * done.effort
        return request.changed(method="branches", effort=effort, budget=budget, tolerance=0)
    if done.method == "sampled" and budget > done.n_coalitions:
        return request.changed(method="sampled", budget=budget, tolerance=0)
    return None


def by_branches(model: Model, effort: float, n_coalitions: int) -> Plan:
    assert model.walker
    seconds = USUAL_WALK * model.walker.seconds(effort)
    if model.problem.n_players <= MAX_EXACT_PLAYERS:  # the branches run out
        seconds = min(seconds, model.seconds(2**model.problem.n_players))
    return Plan("branches", n_coalitions, seconds + model.seconds(n_coalitions), effort)


def _branches_plan(model: Model, settings: Settings, on_cluster: bool) -> Plan:
    if settings.method not in ("auto", "branches"):
        raise ShapleyError(f'Only the method "branches" takes an effort, not "{settings.method}".')
    if not model.walker:
        *others, last = (f'"{name}"' for name, entry in MODELS.items() if entry.has_branches)
        raise ShapleyError(
            f'The method "branches" needs the model {", ".join(others)} or {last}. '
            'Use one of them, or the method "sampled".'
        )
    if (budget := settings.budget) is None:
        budgets = range(FEWEST_FOR_SHARES, MOST_FOR_SHARES + 1, 2)
        affordable = (b for b in budgets if model.seconds(b) <= SHARES_SECONDS)
        budget = max(affordable, default=FEWEST_FOR_SHARES)
    elif budget < 2:
        raise ShapleyError("A budget must allow 2 coalitions: the empty one and the full one.")
    effort = float(min(settings.effort or model.walker.default_effort(), LARGEST_EFFORT))
    count = int(min(budget, MAX_BUDGET, 2**model.problem.n_players)) // 2 * 2
    plan = by_branches(model, effort, count)
    if plan.seconds > HOPELESS_HOURS * 3600 * (1_000 if on_cluster else 1):
        raise ShapleyError(f"An effort of {effort:g} would take days. Lower it.")
    return plan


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
