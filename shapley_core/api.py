"""`explain`: from a table to its Shapley values."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from shapley_core.data.intake import Features, make_request, with_rows
from shapley_core.data.suggest import suggest_features
from shapley_core.errors import quoted
from shapley_core.explanation import Explanation
from shapley_core.export.run_file import File, read_run
from shapley_core.refit.game import Progress, Resources
from shapley_core.refit.job import Job
from shapley_core.refit.running import carry_out
from shapley_core.request import REVISION, TEST_FRACTION, TOLERANCE, Request
from shapley_core.support.files import cache_folder


def explain(
    frame: pd.DataFrame,
    target: str,
    features: Features | None = None,
    *,
    task: str = "auto",
    model: Any = "forest",
    model_options: Mapping[str, Any] | None = None,
    evaluation: str = "held-out",
    test_fraction: float = TEST_FRACTION,
    rows: pd.DataFrame | None = None,
    hold_out_by: str | Iterable[str] | None = None,
    time: str | None = None,
    weights: str | None = None,
    scale: str = "linear",
    per: str | None = None,
    controls: Iterable[str] | None = None,
    order: Iterable[Iterable[str] | str] | None = None,
    method: str = "auto",
    budget: int | None = None,
    effort: float | None = None,
    tolerance: float = TOLERANCE,
    seed: int = 0,
    revision: int | None = None,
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
    hold_out_by : a column, or several. Rows that agree in it are held out together.
    time : a column. A row is predicted only by models trained on earlier times.
    weights : a column that says how much each row counts.
    scale : "log" fits the target's logarithm, and effects are shown as percentages.
    per : a column. The target is a count or a total for that much of it, and the rate is explained.
    controls : columns that every coalition's model has.
    order : stages of features. Earlier ones get their credit first, and those not listed are last.
    method : "auto", "exact", "branches" (the forest's estimate) or "sampled".
    budget, effort : the most coalitions to sample, and how densely to sample branches.
    tolerance : the relative error at which sampling stops early.
    seed : of the folds, the models and the sample.
    revision : of the defaults that decide numbers; by default the latest. 1 is the first release's.
    n_jobs, scheduler : how many cores to use, or the address of a Dask scheduler.
    cache : True, False, or a folder.
    progress : called often with (done, total) steps. What it raises stops the run.

    Returns
    -------
    An Explanation. Anything that the caller can mend raises ShapleyError instead.

    Examples
    --------
    >>> explain(houses, "price", ["area", "district"])
    <Explanation of 'price': 150 rows, 2 features, exact, from all 4 coalitions>
    """
    own = None
    if not isinstance(model, str):
        from shapley_core.refit.own_model import OwnModel  # scikit-learn is slow to import

        own = OwnModel(model, [frame] if rows is None else [frame, rows])
    # The undamped forest is that of the first revision, in every respect.
    undamped = revision is None and model == "forest" and (model_options or {}).get("damping") == 0
    if revision is None:
        revision = 1 if undamped else REVISION
    request = make_request(
        frame,
        target,
        features,
        task=task,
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
        scale=scale,
        per=per,
        controls=controls,
        order=order,
        revision=revision,
    )
    if undamped:
        request = _with_revision_warning(request, proposed=features is None)
    if own and task == "auto":
        request = request.changed(task=own.task(request.settings.columns))
    if rows is not None:
        request = with_rows(request, rows)
    folder = None if not cache else cache_folder() if cache is True else Path(cache)
    job = Job(request, own.model if own else None, on_cluster=bool(scheduler))
    return Explanation.of(carry_out(job, Resources(n_jobs, folder, scheduler, progress)))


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
    return Explanation.of(read_run(source))


def _with_revision_warning(request: Request, *, proposed: bool) -> Request:
    usual, _ = suggest_features(request.table, request.settings.target)
    warning = "damping=0 also brings back the first release's other defaults, as revision=1 does."
    if proposed and (back := [name for name in request.settings.players if name not in usual]):
        warning += f" So {quoted(back)} is a feature, though it looks like an ID or a weight."
    warning += f" Pass revision={REVISION} to change only the damping."
    return replace(
        request, source=replace(request.source, doubts=[*request.source.doubts, warning])
    )
