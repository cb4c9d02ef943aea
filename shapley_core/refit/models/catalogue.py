"""The one list of built-in models, with what can be known of each before its code is loaded."""

from collections.abc import Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from shapley_core.errors import unknown

if TYPE_CHECKING:  # the command's help lists the models, and must not wait for NumPy
    from shapley_core.refit.models.base import Model
    from shapley_core.refit.problem import Problem


# A name and options, for a first look at a table and wherever any model will do.
QUICK_MODEL: tuple[str, dict[str, Any]] = "forest", {"n_estimators": 30}


@dataclass(frozen=True, eq=False)
class Kernel:
    """A Numba function that a model needs, which a server compiles ahead of the first run."""

    function: str  # under this package
    model: str  # the quickest that calls it
    method: str | None = None  # the only one that calls it, if any


@dataclass(frozen=True)
class Entry:
    title: str
    maker: str  # under this package: a callable of a problem and options that gives the model
    kernels: tuple[Kernel, ...] = ()
    has_branches: bool = False  # whether it has a `Walker`, which keeps wide tables quick
    is_linear: bool = False


TREES = (
    Kernel("forest.kernel:grow", "forest"),
    Kernel("forest.walk:continue_walk", "forest", "branches"),
)
LINES = (
    Kernel("linear.kernel:solve", "linear"),
    Kernel("linear.kernel:walk", "linear", "closed-form"),
)
MODELS = {  # the default first
    "blend": Entry("Forest and smooth curves", "blend:Blend", TREES, has_branches=True),
    "forest": Entry("Forest (fast)", "forest.model:Forest", TREES, has_branches=True),
    "smooth": Entry("Smooth curves", "smooth.model:Smooth", has_branches=True),
    "linear": Entry("Linear or logistic", "linear.model:linear_model", LINES, is_linear=True),
    "boosting": Entry("Gradient boosting", "built_in:Boosting"),
    "sklearn-forest": Entry("scikit-learn's forest (slow)", "built_in:SklearnForest"),
}
KERNELS = list(dict.fromkeys(kernel for entry in MODELS.values() for kernel in entry.kernels))


def make_model(problem: "Problem", model: str, options: Mapping[str, Any]) -> "Model":
    """Make a built-in model. Only its code is imported: scikit-learn and Numba are slow to load."""
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    return imported(MODELS[model].maker)(problem, options)


def imported(name: str) -> Any:
    """The object "module:name" under this package."""
    return resolve_name(f"{__package__}.{name}")


def is_least_squares(model: str, has_classes: bool) -> bool:
    return model in MODELS and MODELS[model].is_linear and not has_classes
