"""What the method "branches" needs from a model that is an average of trees."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from threading import Event

import numpy as np
from numpy.typing import NDArray

from shapley_core.support.arrays import Ints, Mask

Credits = NDArray[np.complex128]


@dataclass(frozen=True, eq=False)
class Errand:
    tree: int  # counted through the stages of the evaluation
    effort: float
    wanted: Mask  # (query rows,)


class Walker(ABC):
    trees_per_stage: int
    n_trees: int

    @abstractmethod
    def default_effort(self) -> float:
        """From the problem's size alone. It decides numbers, so it may never change."""

    @abstractmethod
    def seconds(self, effort: float) -> float:
        """One core's nominal time for all trees."""

    @abstractmethod
    def rows_of(self, tree: int) -> Ints:
        """The query rows that a tree may predict."""

    @abstractmethod
    def walk(self, errand: Errand, stop: Event) -> Credits:
        """One tree's Shapley values for its wanted rows, as (rows, players, outputs).

        Of two classes, only the second's. The real part is an unbiased estimate. The variance of
        the imaginary part, from tree to tree, is that of the estimate's sampling error.
        """
