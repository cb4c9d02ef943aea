"""What the method "branches" needs from a model that is an average of trees."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from threading import Event

from shapley_core.support.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class TreeTask:
    tree: int  # counted through the periods of the evaluation
    effort: float
    wanted: Mask  # (query rows,)


@dataclass(frozen=True, eq=False)
class Credits:
    """One tree's Shapley values, as (rows, players, outputs). Of two classes, the second's."""

    estimate: Floats  # unbiased
    noise: Floats  # its variance from tree to tree is that of the estimate's sampling error


class Walker(ABC):
    trees_per_period: int
    n_trees: int

    @abstractmethod
    def default_effort(self) -> float:
        """The effort that a problem of this size gets."""

    @abstractmethod
    def seconds(self, effort: float) -> float:
        """One core's nominal time for all trees."""

    @abstractmethod
    def rows_of(self, tree: int) -> Ints:
        """The query rows that a tree may predict."""

    @abstractmethod
    def walk(self, task: TreeTask, stop: Event) -> Credits:
        """Estimate one tree's values, for those of its rows that are wanted."""
