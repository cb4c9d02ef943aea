"""What the refit game needs from a family of models."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import Any, ClassVar

import numpy as np

from shapley_core.refit.models.fixed import FixedModel
from shapley_core.refit.models.walker import Walker
from shapley_core.refit.problem import Problem
from shapley_core.refit.scoring import Scorer
from shapley_core.support.arrays import Floats, Ints, Mask

NEVER = Event()
PROCESS_START_SECONDS = 3


class Stopped(Exception):
    """Ends a task whose result nobody is waiting for."""


@dataclass(frozen=True, eq=False)
class Part:
    """One term of a model that is a weighted sum. Most models are their own only part."""

    model: "Model"
    weights: Floats  # (query rows,)
    per_effort: float = 1  # its walker's effort, for each unit of the whole model's


def weighted_sum(parts: list[Part], predictions: list[Floats]) -> Floats:
    """Add up the parts' (coalitions, query rows, outputs), overwriting them to save memory."""
    total, *others = predictions
    for part, own in zip(parts[1:], others, strict=True):  # a row's weights add up to one
        own -= total
        own *= part.weights[:, None]
        total += own
    return total


class Model(ABC):
    """One family of models with fixed settings, bound to one problem."""

    releases_gil: ClassVar[bool] = True
    order_matters: ClassVar[bool] = False  # whether reordering columns changes the fit
    quick_for_one_row: ClassVar[bool] = True  # whether asking about one row skips most of the work
    usual_pace: ClassVar[float] = 1  # the part of `seconds` that a run tends to take, once tuned

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.known_full: Floats | None = None  # the full coalition's predictions, if already made

    @property
    @abstractmethod
    def fingerprint(self) -> str | None:
        """The settings, for the cache key; None where they cannot be pinned down."""

    @abstractmethod
    def seconds(self, n_coalitions: int) -> float:
        """One core's nominal time for this many coalitions, from the problem's size alone.

        It picks the method, and `pace` turns it into the wait on this machine.
        """

    @abstractmethod
    def fit_predict(self, coalitions: Mask, stop: Event) -> Floats:
        """Train on coalitions that have columns, and predict (coalitions, query rows, outputs)."""

    @abstractmethod
    def full_model(self) -> FixedModel:
        """The one model that is trained on every column and every training row."""

    @property
    def options(self) -> dict[str, Any]:
        """The options with defaults filled in, so that a stored run does not depend on those."""
        return {}

    @property
    def warnings(self) -> list[str]:
        """What about this problem does not suit the model."""
        return []

    @property
    def walker(self) -> Walker | None:
        """The sampler of branches, for a model whose Shapley values can be estimated that way."""
        return None

    def tune(self, predict_full: Callable[["Model"], Floats], n_cores: int = 1) -> None:  # noqa: B027
        """Make the choices that serve all coalitions. `predict_full` trains on all features."""

    def parts(self) -> list[Part]:
        """A tuned model's parts, each of which is trained and cached by itself."""
        return [Part(self, np.ones(self.problem.shape[0]))]

    def for_problem(self, problem: Problem) -> "Model":
        """This model as it was tuned, for the same training rows in another problem."""
        family: Any = type(self)
        return family(problem, self.options)

    def of_stage(self, stage: int) -> "Model":
        """The model of one stage's own game."""
        return self.for_problem(self.problem.of_stage(stage)) if self.problem.lineup.order else self

    def closed_form_seconds(self) -> float | None:
        """One core's time for `closed_form`; None if the model has none."""
        return None

    def closed_form(
        self, scorer: Scorer, advance: Callable[[float], None]
    ) -> tuple[Floats, Floats]:
        """Each query row's parts, as (rows, 1 + players), and every coalition's score.

        The parts are the empty coalition's prediction, then the Shapley values. `advance` gets
        the fraction of the work that is done.
        """
        raise NotImplementedError

    def prepare(self) -> None:  # noqa: B027
        """Do once what tasks on several threads would each do for themselves."""

    def is_brief(self, n_coalitions: int) -> bool:
        """Whether the work would be over before worker processes had started."""
        return self.seconds(n_coalitions) < PROCESS_START_SECONDS

    def player_order(self) -> Ints:
        """The players in an order whose first ones can vary most cheaply within a batch."""
        return np.arange(self.problem.n_players)

    def tasks(self, coalitions: Mask, n_workers: int) -> list[Ints]:
        """Positions of the coalitions, in batches of about half a second each."""
        wanted = max(2 * self.seconds(len(coalitions)), 4 * n_workers)
        return np.array_split(np.arange(len(coalitions)), int(min(wanted, len(coalitions))))

    def predict_full(self) -> Floats:
        return self.predict(np.ones((1, self.problem.n_players), bool))[0]

    def predict(self, coalitions: Mask, stop: Event = NEVER) -> Floats:
        """Predict as `fit_predict` does, but skip the coalitions that need no training."""
        is_empty = ~coalitions.any(axis=1) & (not self.problem.has_controls)
        is_known = coalitions.all(axis=1) & (self.known_full is not None)
        if (to_fit := ~(is_empty | is_known)).all():
            return self.fit_predict(coalitions, stop)
        predictions = np.empty((len(coalitions), *self.problem.shape))
        predictions[is_empty] = self.problem.base
        if is_known.any():
            predictions[is_known] = self.known_full
        if to_fit.any():
            predictions[to_fit] = self.fit_predict(coalitions[to_fit], stop)
        return predictions
