"""`explain`: from a table to its Shapley values."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from shapley_core.data.intake import Features, make_request, with_rows
from shapley_core.explanation import Explanation
from shapley_core.export.run_file import File, read_run
from shapley_core.refit.game import Progress, Resources
from shapley_core.refit.job import Job
from shapley_core.request import REVISION, TEST_FRACTION, TOLERANCE
from shapley_core.support.folders import cache_folder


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
    controls: Iterable[str] | None = None,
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

    features: columns in order, or {name: columns} for groups; None takes the suggested ones.
    task: "auto", "regression" or "classification".
    model: "forest", "linear", "boosting", "sklearn-forest", or a scikit-learn estimator.
    model_options: the model's parameters, as scikit-learn names them.
    evaluation: "held-out", "in-sample", or "split", which explains `test_fraction` of the rows.
    rows: other rows to explain with the models trained on `frame`.
    method: "auto", "exact", "branches" (the forest's estimate) or "sampled".
    budget, effort: the most coalitions to sample, and how densely to sample branches.
    tolerance: the relative error at which sampling stops early.
    cache: True, False, or a folder.
    scheduler: the address of a Dask scheduler.
    progress: called often with (done, total) steps; what it raises stops the run.

    Raises ShapleyError for anything that the caller can mend.
    """
    own = None
    if not isinstance(model, str):
        from shapley_core.refit.models.own import OwnModel  # scikit-learn is slow to import

        own = OwnModel(model, [frame] if rows is None else [frame, rows])
    if revision is None:  # the undamped forest is that of the first revision, in every respect
        revision = (
            1 if model == "forest" and (model_options or {}).get("damping") == 0 else REVISION
        )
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
        controls=controls,
        revision=revision,
    )
    if own and task == "auto":
        request = request.changed(task=own.task(request.settings.columns))
    if rows is not None:
        request = with_rows(request, rows)
    folder = None if not cache else cache_folder() if cache is True else Path(cache)
    job = Job(request, own.model if own else None, on_cluster=bool(scheduler))
    return Explanation.of(job.run(Resources(n_jobs, folder, scheduler, progress)))


def load(source: File) -> Explanation:
    """Open what `Explanation.save` wrote, from a path or a binary file."""
    return Explanation.of(read_run(source))
