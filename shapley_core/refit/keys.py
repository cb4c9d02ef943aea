"""Cache keys: made of content, never of a column's name or position."""

from hashlib import sha256
from importlib.metadata import version

import numpy as np

from shapley_core.refit.models.base import Model
from shapley_core.refit.problem import Problem, used_by
from shapley_core.support.arrays import Mask

LIBRARIES = {name: version(name) for name in ("numpy", "scipy", "scikit-learn", "numba")}


def digest(*parts: object) -> str:
    hashed = sha256()
    for part in parts:
        data = (
            np.ascontiguousarray(part).data if isinstance(part, np.ndarray) else repr(part).encode()
        )
        hashed.update(sha256(data).digest())
    return hashed.hexdigest()[:32]


def target_key(problem: Problem) -> str:
    """Starts the name of every folder of this target, so that they can be deleted together."""
    return digest(problem.target)


class Keys:
    def __init__(self, model: Model) -> None:
        problem = model.problem
        context = (problem.shape, problem.weights, *problem.evaluation.fingerprint)
        code = (model.fingerprint, problem.revision, LIBRARIES)
        self.folder = f"{target_key(problem)}-{digest(*context, *code)}"
        self._columns = np.array([digest(c.levels, c.train, c.query) for c in problem.columns])
        self._players = np.array([column.player for column in problem.columns])
        self._ordered = model.order_matters

    def of(self, coalition: Mask) -> str:
        columns = self._columns[used_by(coalition, self._players)].tolist()
        return digest(columns if self._ordered else sorted(columns))

    def of_whole_game(self) -> str:
        return digest(self._columns, self._players)
