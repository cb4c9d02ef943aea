"""True Shapley values for a table, from a model retrained on every coalition of features.

The names in `__all__`, and those in `shapley_core.plots.__all__`, are the public interface.
"""

from typing import TYPE_CHECKING, Any

from shapley_core.support.version import VERSION

if TYPE_CHECKING:
    from shapley_core.api import explain, explain_fitted, load
    from shapley_core.errors import ShapleyError
    from shapley_core.explanation import Explanation
    from shapley_core.reading.table import read_table
    from shapley_core.theory.axioms import check_axioms
    from shapley_core.theory.table_game import TableGame, shapley_values

__version__ = VERSION
__all__ = [
    "Explanation",
    "ShapleyError",
    "TableGame",
    "check_axioms",
    "explain",
    "explain_fitted",
    "load",
    "read_table",
    "shapley_values",
]

_MODULES = {
    "Explanation": "explanation",
    "ShapleyError": "errors",
    "TableGame": "theory.table_game",
    "check_axioms": "theory.axioms",
    "explain": "api",
    "explain_fitted": "api",
    "load": "api",
    "read_table": "reading.table",
    "shapley_values": "theory.table_game",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `shapley --help` need not wait for scikit-learn."""
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
