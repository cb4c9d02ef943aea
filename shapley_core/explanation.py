"""A result as callers get it: the data, and the ways to take it elsewhere."""

from dataclasses import fields
from os import PathLike
from typing import Any, Self

from shapley_core.export import formats
from shapley_core.export.script import script
from shapley_core.export.summary import notebook_html
from shapley_core.export.to_shap import to_shap
from shapley_core.presentation.run import basis_of, score_name
from shapley_core.result import Result


class Explanation(Result):
    """For every row, base value + values = prediction. docs/api.md lists the public members."""

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def __repr__(self) -> str:
        rows, features, _ = self.values.shape
        return f"<Explanation of {self.target!r}: {rows:,} rows, {features} features, {self.basis}>"

    @property
    def basis(self) -> str:
        return basis_of(self)

    @property
    def score_name(self) -> str:
        return score_name(self)

    def _repr_html_(self) -> str:
        return notebook_html(self)

    def to_shap(self) -> Any:
        """The values for the shap library's plots.

        Returns
        -------
        A shap.Explanation. Classes add a last axis.

        Examples
        --------
        >>> result.to_shap().shape
        (150, 4)
        """
        return to_shap(self)

    def to_python(self) -> str:
        """The Python that repeats this run.

        Returns
        -------
        Lines that read the table and call `explain` with every setting written out.

        Examples
        --------
        >>> "seed=0" in result.to_python()
        True
        """
        return script(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a file, whole or not at all.

        Parameters
        ----------
        path : by its ending, the values (.csv), a report (.html), Python (.py), or else a run file.

        Returns
        -------
        Nothing.

        Examples
        --------
        >>> result.save("values.csv")
        """
        formats.save(self, path)
