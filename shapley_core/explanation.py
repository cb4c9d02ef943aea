"""A result as callers get it: the data, and the ways to take it elsewhere."""

from dataclasses import fields
from os import PathLike
from typing import Any, Self

from shapley_core.export import formats
from shapley_core.export.script import script
from shapley_core.export.summary import notebook_html
from shapley_core.export.to_shap import to_shap
from shapley_core.result import Result


class Explanation(Result):
    """For every row, base value + values = prediction. docs/api.md lists the public members."""

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def to_shap(self) -> Any:
        """The values as a shap.Explanation, for that library's plots."""
        return to_shap(self)

    def to_python(self) -> str:
        """The lines of Python that repeat this run."""
        return script(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a run file, or by the name's ending the values (.csv) or a report (.html)."""
        formats.save(self, path)
