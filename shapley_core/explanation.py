"""The result of a run, as frozen data."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shapley_core.data.columns import level_name
from shapley_core.data.likely_target import likely_event
from shapley_core.data.outcome import exposure_unit, target_in, weights_in
from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.request import Lineup, Notice, Plan, Request
from shapley_core.result_kinds import Fitted, Gap, Kind, Retrained, Shap, WhatIf
from shapley_core.support.arrays import Floats, Ints, Mask
from shapley_core.support.files import cache_folder
from shapley_core.theory.sampled import relative_error
from shapley_core.theory.scores import CoalitionScores

Choice = int | str | None  # a feature or a class: its name, its position, or the usual one
SCORE = "score"  # the kind of warning that puts every finding in doubt
NO_MODEL = (
    "This needs models to ask or to retrain. This run holds only the SHAP values of a model that "
    "was trained elsewhere, and not the model itself."
)


class Position(int):
    """A choice that has been resolved. Unlike a plain number, it is never taken for a name."""


@dataclass(eq=False)
class Assessment:
    """How much each feature predicts, for a run and all its subsets.

    The costly parts are worked out when `followups` is first asked for them, and then kept here.
    """

    scores: CoalitionScores
    real: Mask | None = None  # (features,): whether each passes the permutation test
    is_complete: bool = False  # with ranges, and with the likeliest best sets tried


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """The result of a run: for every row, base value + values = prediction.

    The methods that write it out import their code when called, since that code takes this class.
    """

    values: Floats  # (rows, features, outputs)
    standard_errors: Floats  # likewise; zero when exact
    base_values: Floats  # (outputs,)
    predictions: Floats  # (rows, outputs)
    output_names: list[str]
    n_fitted: int
    score: float  # NaN if the scored rows all have the same target
    notices: list[Notice]  # the warnings
    data: pd.DataFrame  # the explained rows: label, feature columns and target

    request: Request
    plan: Plan
    assessment: Assessment
    score_error: float
    n_left_out: int = 0  # rows with too few before them in time to be predicted
    # Where the scored rows lie at another level than those learnt from, even a model without
    # columns scores below zero. Each share carries this much of that.
    drift: float = 0.0
    rows: Ints | None = None  # if these are some of a run's explained rows, their positions there
    kind: Kind = field(default_factory=Retrained)
    libraries: dict[str, str] = field(default_factory=dict)  # the versions that trained the models

    # No file holds these.
    cache: Path | None = field(default_factory=cache_folder)  # for follow-ups
    from_file: bool = False  # and so perhaps from other models than today's
    rerun: "Callable[[], Explanation] | None" = None  # gives the run that SHAP values belong with

    def __post_init__(self) -> None:
        for member in fields(self):
            if isinstance(array := getattr(self, member.name), np.ndarray):
                array.setflags(write=False)

    def __repr__(self) -> str:
        from shapley_core.presentation.run import basis_of

        size = f"{len(self.data):,} rows, {len(self.feature_names)} features"
        return f"<Explanation of {self.target!r}: {size}, {basis_of(self)}>"

    def _repr_html_(self) -> str:
        from shapley_core.export.summary import notebook_html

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
        from shapley_core.export.to_shap import to_shap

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
        from shapley_core.export.script import script

        return script(self)

    def save(self, path: str | PathLike[str], *, comparisons: Iterable[pd.DataFrame] = ()) -> None:
        """Write a file, whole or not at all.

        Parameters
        ----------
        path : by its ending, the values (.csv), a report (.html), a workbook (.xlsx), slides
            (.pptx), Python (.py), or else a run file.
        comparisons : for a report, a workbook or slides, frames from `followups.decompose`. Each
            may be followed by those from `followups.subgroups` and `followups.drift`.

        Examples
        --------
        >>> result.save("values.csv")
        """
        from shapley_core.export.formats import save
        from shapley_core.presentation.two_sides import comparisons_in

        save(self, path, comparisons=comparisons_in(comparisons))

    @property
    def scores(self) -> CoalitionScores:
        return self.assessment.scores

    @property
    def real(self) -> Mask | None:
        return self.assessment.real

    @property
    def fixed_model(self) -> bool:
        """Whether the values are SHAP's."""
        return isinstance(self.gap.source if self.gap else self.kind, Shap | Fitted)

    @property
    def is_fitted(self) -> bool:
        """Whether it explains a caller's fitted model. No model can then be asked again."""
        return isinstance(self.gap.source if self.gap else self.kind, Fitted)

    def check_has_models(self) -> None:
        """Refuse a question that needs a model, or shares of its score, if there is none to ask."""
        if self.is_fitted:
            raise ShapleyError(NO_MODEL)

    @property
    def gap(self) -> Gap | None:
        return self.kind if isinstance(self.kind, Gap) else None

    @property
    def changed(self) -> tuple[str, ...]:
        """The columns in which a what-if has changed the row."""
        return self.kind.changed if isinstance(self.kind, WhatIf | Shap) else ()

    @property
    def has_score(self) -> bool:
        return not np.isnan(self.score)

    @property
    def warnings(self) -> list[str]:
        """What could mislead, and only the user can settle."""
        return [notice.text for notice in self.notices]

    @property
    def notes(self) -> list[str]:
        """What was decided for the user."""
        return [note.text for note in self.request.notes]

    @property
    def score_warnings(self) -> list[str]:
        return [notice.text for notice in self.notices if notice.kind == SCORE]

    @property
    def lineup(self) -> Lineup:
        return self.request.settings.lineup

    @property
    def exact(self) -> bool:
        return self.plan.exact or (self.fixed_model and not self.standard_errors.any())

    @property
    def n_coalitions(self) -> int:
        return self.plan.n_coalitions

    @property
    def feature_names(self) -> list[str]:
        return list(self.request.settings.features)

    @cached_property
    def shown_names(self) -> list[str]:
        """The features as figures and sentences call them."""
        return list(map(self.request.shown, self.feature_names))

    @property
    def performance(self) -> pd.Series:
        """Each feature's Shapley share of the score."""
        self.check_has_models()
        return pd.Series(self.scores.shares, self.feature_names, name="performance")

    def to_frame(self, output: Choice = None) -> pd.DataFrame:
        """The Shapley values as a table.

        Parameters
        ----------
        output : a class, by name or position.

        Returns
        -------
        A frame by row and feature. With classes and none named, its columns are (class, feature).

        Examples
        --------
        >>> result.to_frame().abs().mean().idxmax()
        'area'
        """
        index, features = self.data.index, self.feature_names
        if output is None and self.has_classes:
            columns = pd.MultiIndex.from_product([self.output_names, features])
            return pd.DataFrame(self.values.swapaxes(1, 2).reshape(len(index), -1), index, columns)
        return pd.DataFrame(self.values[:, :, self.output_index(output)], index, features)

    @property
    def target(self) -> str:
        return self.request.settings.target

    @property
    def has_classes(self) -> bool:
        return len(self.output_names) > 1

    @cached_property
    def importances(self) -> Floats:
        """Mean absolute values as (features, outputs)."""
        return self.average(np.abs(self.values))

    @cached_property
    def relative_error(self) -> float:
        """A typical standard error over a typical value."""
        return relative_error(self.values, self.standard_errors)

    @cached_property
    def weights(self) -> Floats | None:
        """The explained rows' weights; None if all count alike."""
        settings = self.request.settings
        if not any(name in self.data and self.data[name].any() for name in settings.weight_columns):
            return None
        weights = weights_in(self.data, settings)
        return weights if weights.any() else None

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.data)) if self.weights is None else self.weights

    @cached_property
    def exposure_unit(self) -> int:
        """The exposure that rates are shown for, such as 100. It is the same for every subset."""
        return exposure_unit(self.request.table, self.request.settings)

    def average(self, by_row: Floats) -> Floats:
        """The weighted mean over the first axis, which is that of the explained rows."""
        return np.average(by_row, axis=0, weights=self.weights)

    @cached_property
    def row_ids(self) -> pd.Index:
        """The rows' numbers from 1, or the index of the caller's table if it had its own."""
        index, source = self.data.index, self.request.table.index
        if self.request.rows is not None:
            source = self.request.rows.index
        return index + 1 if source.equals(pd.RangeIndex(len(source))) else index.to_flat_index()

    def ranking(self, output: int) -> list[int]:
        """Features from the most important down."""
        return np.argsort(-self.importances[:, output], kind="stable").tolist()

    def ranked_columns(self, output: int) -> list[str]:
        """The features' columns, from the most important feature's down."""
        return [name for feature in self.ranking(output) for name in self.columns_of(feature)]

    @property
    def is_noise(self) -> Mask:
        """Which players are not shown to matter, if there are verdicts yet."""
        if self.real is None:
            return np.zeros(len(self.feature_names), bool)
        return ~self.real & np.isin(self.feature_names, list(self.request.settings.players))

    def columns_of(self, feature: int) -> list[str]:
        return self.request.settings.features[self.feature_names[feature]]

    def column_of(self, feature: int) -> pd.Series | None:
        """A feature's own values; a group has none."""
        columns = self.columns_of(feature)
        return self.data[columns[0]] if len(columns) == 1 else None

    def actual(self, output: int) -> Floats:
        """The target on the predictions' scale; NaN where it is not known."""
        return self.truth[:, output]

    @cached_property
    def truth(self) -> Floats:
        """The target on the predictions' scale, as (rows, outputs)."""
        return target_in(self.data, self.request.settings, self.output_names)

    def subset(self, mask: ArrayLike) -> Self:
        """Some of the explained rows, as a result that every figure takes.

        Parameters
        ----------
        mask : true or false for each explained row.

        Returns
        -------
        Those rows' values. The score and its shares stay those of the whole run.

        Examples
        --------
        >>> large = result.subset(result.data["area"] > 150)
        >>> bool(large.data["area"].min() > 150)
        True
        """
        return self.of_rows(np.flatnonzero(self.checked_mask(mask)))

    def checked_mask(self, mask: ArrayLike, index: pd.Index | None = None) -> Mask:
        """Validate a mask of the explained rows, or of `index`. A Series may cover more rows."""
        weights = self.weights if index is None else None
        index = self.data.index if index is None else index
        chosen = _aligned(mask, index) if isinstance(mask, pd.Series) else np.asarray(mask)
        if chosen.dtype != bool or chosen.shape != (len(index),):
            raise ShapleyError(
                f"A segment needs true or false for each of the {len(index):,} explained rows."
            )
        if not chosen.any():
            raise ShapleyError("No row is in this segment. Widen it.")
        if weights is not None and not weights[chosen].any():
            raise ShapleyError("Every row of this segment has a weight of zero. Widen it.")
        return chosen

    def of_rows(self, rows: Ints) -> Self:
        return replace(
            self,
            values=self.values[rows],
            standard_errors=self.standard_errors[rows],
            predictions=self.predictions[rows],
            data=self.data.iloc[rows],
            rows=rows if self.rows is None else self.rows[rows],
        )

    def matching(self, part: "Explanation") -> Self:
        """The rows of this result that `part`, which was made from it, holds."""
        if part.rows is None:
            return self
        return self.of_rows(part.rows if self.rows is None else self.rows.searchsorted(part.rows))

    @cached_property
    def usual_class(self) -> Position:
        """The event, such as "Churned". It goes by the table, so every view of a run agrees."""
        if not self.has_classes:
            return Position(0)
        counts = self.request.table[self.target].value_counts().rename(level_name)
        if counts.empty:  # a fitted model without a target; a subset keeps these
            counts = pd.Series(self.base_values, self.output_names)
        frequencies = counts.reindex(self.output_names, fill_value=0) / counts.sum()
        return Position(likely_event(self.output_names, frequencies.to_numpy()))

    def output_index(self, output: Choice) -> Position:
        if output is None:
            return self.usual_class
        # Classes are often numbers, and then a caller's number means the class of that name.
        if not isinstance(output, Position) and level_name(output) in self.output_names:
            output = level_name(output)
        return _position(output, self.output_names, "class" if self.has_classes else "output")

    def feature_index(self, feature: Choice) -> Position:
        if feature is None:
            return Position(self.importances.sum(axis=1).argmax())
        return _position(feature, self.feature_names, "feature")

    def column_index(self, choice: Choice) -> tuple[Position, str]:
        """A feature and its column. For a group, the choice must name one of the columns."""
        for feature, columns in enumerate(self.request.settings.features.values()):
            if len(columns) > 1 and choice in columns:
                return Position(feature), str(choice)
        feature = self.feature_index(choice)
        if len(columns := self.columns_of(feature)) > 1:
            raise ShapleyError(
                f"A group of columns has no single value. Choose one column: {quoted(columns)}."
            )
        return feature, columns[0]

    def row_index(self, row: int) -> int:
        if not (isinstance(row, Integral) and -len(self.data) <= row < len(self.data)):
            raise ShapleyError(f"Rows are numbered 0 to {len(self.data) - 1:,}, so not {row!r}.")
        return int(row) % len(self.data)


def _aligned(mask: pd.Series, index: pd.Index) -> np.ndarray:
    if not mask.index.equals(index):
        if not (mask.index.is_unique and index.isin(mask.index).all()):
            raise ShapleyError(
                "The segment's index does not match the explained rows. Make it from result.data."
            )
        mask = mask.loc[index]
    return mask.to_numpy(bool, na_value=False) if mask.dtype.kind == "b" else mask.to_numpy()


def _position(choice: int | str, names: list[str], kind: str) -> Position:
    if not isinstance(choice, str) and choice in range(len(names)):
        return Position(choice)
    if level_name(choice) in names:
        return Position(names.index(level_name(choice)))
    raise unknown(kind, choice, names)
