"""`explain` and `explain_fitted`: from a table to its Shapley values or its SHAP values."""

from collections.abc import Iterable, Mapping
from functools import partial
from os import PathLike
from typing import Any

import pandas as pd

from shapley_core.data.checks import Blanks, Features
from shapley_core.explanation import Explanation
from shapley_core.export.run_file import File, read_run
from shapley_core.fitted.result import explained
from shapley_core.intake import make_request, with_rows
from shapley_core.refit.game import Progress, Resources
from shapley_core.refit.job import Job
from shapley_core.refit.running import carry_out
from shapley_core.request import AUTO, DEFAULT_MODEL, TEST_FRACTION, TOLERANCE
from shapley_core.support.files import cache_of


def explain(
    frame: pd.DataFrame,
    target: str,
    features: Features | None = None,
    *,
    task: str = "auto",
    model: Any = DEFAULT_MODEL,
    model_options: Mapping[str, Any] | None = None,
    evaluation: str = "held-out",
    test_fraction: float = TEST_FRACTION,
    rows: pd.DataFrame | None = None,
    hold_out_by: str | Iterable[str] | None = AUTO,
    time: str | None = None,
    weights: str | None = AUTO,
    blanks: Blanks = AUTO,
    label: str | None = AUTO,
    scale: str = "linear",
    per: str | None = None,
    controls: Iterable[str] | None = None,
    order: Iterable[Iterable[str] | str] | None = None,
    method: str = "auto",
    budget: int | None = None,
    effort: float | None = None,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    n_jobs: int = -1,
    cache: bool | str | PathLike[str] = True,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Explanation:
    """Explain each row's prediction by retraining a model on coalitions of the features.

    Parameters
    ----------
    frame, target : the table, and the column to predict.
    features : columns in order, or {name: columns} for groups. None takes the suggested ones.
        "<date column>: weekday", "month" or "hour" is worked out from that date.
    task : "auto", "regression" or "classification".
    model : a built-in model's name, a scikit-learn estimator, or a function from a coalition's
        columns to an estimator, which then gets a DataFrame.
    model_options : the model's parameters, as scikit-learn names them.
    evaluation, test_fraction : "held-out", "in-sample", or a "split" that explains this fraction.
    rows : other rows to explain with the models trained on `frame`.
    hold_out_by : a column, or several. Rows that agree in it are held out together. "auto" finds a
        repeated unit, a series or copies of rows; None holds rows out at random.
    time : a column. A row is predicted only by models trained on earlier times.
    weights : a column that says how much each row counts. "auto" finds a survey weight.
    blanks : the numbers that stand for a missing value, by column. "auto" finds those like -999.
    label : a column that names the rows, and is kept with the run. "auto" takes only a code.
    scale : "log" fits the target's logarithm, and effects are shown as percentages.
    per : a column. The target is a count or a total for that much of it, and the rate is explained.
    controls : columns that every coalition's model has.
    order : stages of features. Earlier ones get their credit first, and those not listed are last.
    method : "auto", "exact", "branches" (the forest's estimate) or "sampled".
    budget, effort : the most coalitions to sample, and how densely to sample branches.
    tolerance : the relative error at which sampling stops early.
    seed : of the folds, the models and the sample.
    n_jobs, scheduler : how many cores to use, or the address of a Dask scheduler.
    cache : True, False, or a folder.
    progress : called often with (done, total) steps. What it raises stops the run.

    Returns
    -------
    An Explanation, whose `notes` say what was decided for the caller. Anything that the caller can
    mend raises ShapleyError instead.

    Examples
    --------
    >>> explain(houses, "price", ["area", "district"])
    <Explanation of 'price': 150 rows, 2 features, exact, from all 4 coalitions>
    """
    own = None
    if not isinstance(model, str):
        from shapley_core.refit.own_model import OwnModel  # scikit-learn is slow to import

        own = OwnModel(model, [frame] if rows is None else [frame, rows])
    ask = partial(
        make_request,
        frame,
        target,
        features,
        model=str(own or model),
        model_options=dict(model_options or {}),
        evaluation=evaluation,
        test_fraction=test_fraction,
        method=method,
        budget=budget,
        effort=effort,
        tolerance=tolerance,
        seed=seed,
        hold_out_by=hold_out_by,
        time=time,
        weights=weights,
        blanks=blanks,
        label=label,
        scale=scale,
        per=per,
        controls=controls,
        order=order,
    )
    request = ask(task=task)
    if own and task == "auto":
        request = request.changed(task=own.task(request.settings.columns))
        if request.settings.task == "classification" and request.settings.steps:
            request = ask(task="classification")
    if rows is not None:
        request = with_rows(request, rows)
    job = Job(request, own.model if own else None, on_cluster=bool(scheduler))
    return carry_out(job, Resources(n_jobs, cache_of(cache), scheduler, progress))


def explain_fitted(
    model: Any,
    frame: pd.DataFrame,
    target: str | None = None,
    *,
    label: str | None = AUTO,
    background: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Explanation:
    """Explain a model that is already trained, by its SHAP values for the table's own columns.

    Parameters
    ----------
    model : a fitted estimator or pipeline, or a function from a DataFrame to a number, a class or
        the classes' chances for each row.
    frame : the rows to explain, as the model takes them. Each is compared with all of them.
    target : the column of actual outcomes, if there is one. The model is not given it.
    label : a column that names the rows, and is kept with the run. "auto" takes only a code.
    background : how many rows stand for the table. By default 32 to 256, by the table's size.
    seed : of those rows, and of the orderings of the columns.
    progress : called with (done, total) background rows. What it raises stops the work.

    Returns
    -------
    An Explanation of the model's own predictions, in which a column that it does not use gets
    exactly zero. The model is not kept.

    Examples
    --------
    >>> card = explain_fitted(lambda rows: 600 + 40 * rows["garden"], houses)
    >>> card.to_frame().abs().max().loc[["area", "district"]].tolist()
    [0.0, 0.0]
    """
    target, label = (None if name is None else str(name) for name in (target, label))
    return explained(model, frame, target, label, background, seed, progress)


def load(source: File) -> Explanation:
    """Open a run file, of this release or an earlier one.

    Parameters
    ----------
    source : a path, or a file open in binary mode.

    Returns
    -------
    The Explanation that was saved.

    Examples
    --------
    >>> result.save("run.zip")
    >>> load("run.zip").feature_names
    ['area', 'district', 'garden', 'built']
    """
    return read_run(source)
