"""Rebuilds a finished run's models from its request, and remembers answers while it lives."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from shapley_core.errors import ShapleyError
from shapley_core.explanation import Explanation
from shapley_core.presentation.warnings import OUTDATED
from shapley_core.refit.game import RefitGame, Resources, full_predictions, tune
from shapley_core.refit.job import Job
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.running import carry_out
from shapley_core.request import Notice, Request
from shapley_core.result_kinds import Retrained
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.theory.game import block_size

Subject = TypeVar("Subject")
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

ANSWERS_PER_QUESTION = 8
ROUNDING = 1e-6  # of the predictions' range


def remembered(
    question: Callable[Concatenate[Subject, Arguments], Answer],
) -> Callable[Concatenate[Subject, Arguments], Answer]:
    """Caches by subject and arguments. Resources never change an answer, so they do not count."""
    answers: WeakKeyDictionary[Subject, LRUCache[Hashable, Any]] = WeakKeyDictionary()
    lock = Lock()

    @wraps(question)
    def ask(subject: Subject, /, *args: Arguments.args, **named: Arguments.kwargs) -> Answer:
        key = args, tuple(item for item in named.items() if item[0] != "resources")
        with lock:
            known = answers.setdefault(subject, LRUCache(ANSWERS_PER_QUESTION))
            if key in known:
                return known[key]
        answer = question(subject, *args, **named)
        with lock:
            known[key] = answer
        return answer

    return ask


def job_of(result: Explanation) -> Job:
    check_rows(result)
    result.check_has_models()
    return _job(result.request)


def is_outdated(result: Explanation) -> bool:
    """Whether today's model of all the features predicts otherwise than a saved run's did."""
    is_checkable = result.from_file and result.request.settings.model in MODELS
    if not (is_checkable and isinstance(result.kind, Retrained)):
        return False
    today = _todays_predictions(result.request, result.cache)
    today = today if result.rows is None else today[result.rows]
    saved = result.predictions
    margin = ROUNDING * np.ptp(saved) + 1e-12 * np.abs(saved).max()
    return not np.allclose(today, saved, rtol=0, atol=margin)


def up_to_date(result: Explanation, *, resources: Resources | None = None) -> Explanation:
    """The result itself or, if it is outdated, the same rows as today's models explain them."""
    if not is_outdated(result):
        return result
    warnings.warn(OUTDATED, stacklevel=2)
    return _rerun(result, resources=resources)


@remembered
def _todays_predictions(request: Request, cache: Path | None) -> Floats:
    job = _job(request)
    return full_predictions(job.model, Resources(cache=cache))[job.explained]


@remembered
def _rerun(result: Explanation, resources: Resources | None) -> Explanation:
    resources, job = resources_for(result, resources), job_of(result)
    resources.check_time(job.plan.seconds)
    again = carry_out(job, resources)
    again = replace(again, notices=[Notice("outdated", OUTDATED), *again.notices])
    return again if result.rows is None else again.of_rows(result.rows)


def check_rows(result: Explanation) -> None:
    if result.gap:
        raise ShapleyError("A gap is made of averages, not of rows. Ask this of the run itself.")


def check_retrained(result: Explanation) -> None:
    result.check_has_models()
    if result.fixed_model:
        raise ShapleyError(
            "SHAP values come from one model, not from coalitions. Ask this of the run itself."
        )


def full_model(result: Explanation) -> FixedModel:
    if is_outdated(result):
        warnings.warn(OUTDATED, stacklevel=2)
    tuned_model(result)  # through the cache
    return _full_model(result.request)


@remembered
def _job(request: Request) -> Job:
    if (name := request.settings.model) not in MODELS:
        raise ShapleyError(
            f"This needs the models again, and a result does not keep your own estimator, {name}. "
            "Run it with a built-in model."
        )
    return Job(request, on_cluster=True)  # where it ran no longer matters


@remembered
def _full_model(request: Request) -> FixedModel:
    return _job(request).model.full_model()


def tuned_model(result: Explanation) -> Model:
    """The run's own model, with the choices that it made for all coalitions."""
    tune(model := job_of(result).model, resources_for(result, None))
    return model


def query_rows(result: Explanation, rows: Ints) -> Ints:
    """Where a result's rows stand among those that the run's models predict."""
    return (rows if result.rows is None else result.rows[rows]) + job_of(result).explained.start


def encoded(result: Explanation, rows: Ints) -> Floats:
    """A result's rows as the models see them, with any changes that What if made."""
    job = job_of(result)
    table = job.problem.query_table(query_rows(result, rows))
    for position, name in enumerate(job.encoders):
        if name in result.changed:
            table[:, position] = job.encoded(result.data[name].iloc[rows])
    return table


def resources_for(result: Explanation, resources: Resources | None) -> Resources:
    return resources or Resources(cache=result.cache)


def predicted(
    model: Model, coalitions: Mask, resources: Resources, keep: Callable[[Floats], Floats]
) -> Floats:
    """What `keep` takes from each block of the coalitions' predictions."""
    with RefitGame(model, resources, len(coalitions)) as game:
        step = block_size(game)
        starts = range(0, len(coalitions), step)
        return np.concatenate([keep(game(coalitions[at : at + step])) for at in starts])
