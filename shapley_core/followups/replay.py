"""Rebuilds a finished run's models from its request, and remembers answers while it lives."""

import warnings
from collections.abc import Callable, Hashable
from functools import wraps
from threading import Lock
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache

from shapley_core.errors import ShapleyError
from shapley_core.refit.cache import LIBRARIES
from shapley_core.refit.game import RefitGame, Resources, full_predictions
from shapley_core.refit.job import Job
from shapley_core.refit.models.base import Model
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.problem import Problem
from shapley_core.request import Request
from shapley_core.result import Result
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.files import cache_folder
from shapley_core.theory.game import block_size

Subject = TypeVar("Subject")
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

ANSWERS_PER_QUESTION = 8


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


def job_of(result: Result) -> Job:
    check_rows(result)
    if notice := other_libraries(result):
        warnings.warn(notice, stacklevel=1)
    return _job(result.request)


def other_libraries(result: Result) -> str:
    """What to say if the models would be rebuilt under other releases. Patches do not count."""
    changes = [
        f"{name} {LIBRARIES[name]} instead of {then}"
        for name, then in result.libraries.items()
        if LIBRARIES.get(name, then).split(".")[:2] != then.split(".")[:2]
    ]
    if not changes:
        return ""
    return (
        f"Answers that need this run's models again use {', '.join(changes)}, and may not match "
        "its stored values. Run it again to bring them in line."
    )


def check_rows(result: Result) -> None:
    if result.gap:
        raise ShapleyError("A gap is made of averages, not of rows. Ask this of the run itself.")


def check_retrained(result: Result) -> None:
    if result.fixed_model:
        raise ShapleyError(
            "SHAP values come from one model, not from coalitions. Ask this of the run itself."
        )


def full_model(result: Result) -> FixedModel:
    tuned_options(result)  # through the cache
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


def model_for(result: Result, problem: Problem) -> Model:
    """The run's own model, with all that it tuned, on other rows or with other players."""
    return job_of(result).model.for_problem(problem, tuned_options(result))


def tuned_options(result: Result) -> dict[str, Any]:
    return job_of(result).model.tuned_options(lambda part: full_predictions(part, or_default(None)))


def query_rows(result: Result, rows: Ints) -> Ints:
    """Where a result's rows stand among those that the run's models predict."""
    job, places = job_of(result), result.rows
    if places is None and len(result.data) < len(job.shown):  # format 1 did not store them
        places = job.shown.index.get_indexer_for(result.data.index)
    return (rows if places is None else places[rows]) + job.explained.start


def encoded(result: Result, rows: Ints) -> Floats:
    """A result's rows as the models see them, with any changes that What if made."""
    return job_of(result).encode(result.data.iloc[rows])


def or_default(resources: Resources | None) -> Resources:
    return resources or Resources(cache=cache_folder())


def predicted(
    model: Model, coalitions: Mask, resources: Resources, keep: Callable[[Floats], Floats]
) -> Floats:
    """What `keep` takes from each block of the coalitions' predictions."""
    with RefitGame(model, resources, len(coalitions)) as game:
        step = block_size(game)
        starts = range(0, len(coalitions), step)
        return np.concatenate([keep(game(coalitions[at : at + step])) for at in starts])
