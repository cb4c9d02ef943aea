"""Something to look at within seconds, while a long table's own first estimate is under way."""

from dataclasses import replace

from shapley_core.errors import ShapleyError
from shapley_core.refit.game import Resources
from shapley_core.refit.job import Job
from shapley_core.refit.solvers.task import PREVIEW_FROM_SECONDS
from shapley_core.result import Result
from shapley_core.support.arrays import some_rows

FROM_ROWS = 20_000
ROWS, TREES, EFFORT = 3_000, 30, 3


def first_look(job: Job, resources: Resources) -> Result | None:
    """A small forest's values on a sample of the rows. They are another model's, so never kept."""
    request, is_slow = job.request, job.plan.seconds > PREVIEW_FROM_SECONDS
    if not (job.plan.effort and is_slow and len(request.table) >= FROM_ROWS):
        return None
    if request.rows is not None:  # the sample's values would say nothing about those
        return None
    sample = replace(request, table=request.table.iloc[some_rows(len(request.table), ROWS)])
    rough = sample.changed(
        model_options={"n_estimators": TREES}, effort=EFFORT, budget=2, tolerance=0
    )
    try:
        return Job(rough).run(resources)
    except ShapleyError:  # such as a sample that misses a rare class
        return None
