"""Plotly figures. Rows are positions from 0; features and classes are names or positions."""

from shapley_core.plots.bar import bar
from shapley_core.plots.beeswarm import beeswarm
from shapley_core.plots.best_subsets import best_subsets
from shapley_core.plots.by_size import by_size
from shapley_core.plots.comparison import comparison
from shapley_core.plots.decomposition import decomposition
from shapley_core.plots.dependence import dependence
from shapley_core.plots.drift import drift
from shapley_core.plots.interactions import interactions
from shapley_core.plots.lattice import lattice
from shapley_core.plots.partial_dependence import partial_dependence
from shapley_core.plots.payoffs import payoffs
from shapley_core.plots.performance import performance
from shapley_core.plots.priorities import priorities
from shapley_core.plots.quality import quality
from shapley_core.plots.subgroups import subgroups
from shapley_core.plots.waterfall import waterfall

__all__ = [
    "bar",
    "beeswarm",
    "best_subsets",
    "by_size",
    "comparison",
    "decomposition",
    "dependence",
    "drift",
    "interactions",
    "lattice",
    "partial_dependence",
    "payoffs",
    "performance",
    "priorities",
    "quality",
    "subgroups",
    "waterfall",
]
