import pytest

from shapley_core import explain
from shapley_core.data.intake import make_request
from shapley_core.refit import pace
from shapley_core.refit.job import Job
from tests.support import numbers


@pytest.mark.parametrize(
    ("rows", "columns", "model", "exact", "n_coalitions"),
    [
        (500, 17, "forest", True, 131_072),
        (3_000, 14, "forest", True, 16_384),
        (3_000, 80, "forest", False, 512),
        (120_000, 8, "forest", True, 256),
        (120_000, 10, "forest", False, 128),
        (2_000, 200, "forest", False, 800),
        (500, 24, "linear", True, 2**24),
        (500, 40, "linear", False, 4_096),
        (500, 6, "boosting", True, 64),
        (500, 12, "sklearn-forest", False, 128),
    ],
)
def test_the_first_releases_choices_stand(rows, columns, model, exact, n_coalitions):
    table = numbers(rows, columns)
    first, now = (Job(make_request(table, "y", model=model, revision=r)).plan for r in (1, 2))
    assert (first.exact, first.n_coalitions) == (exact, n_coalitions)
    assert now.exact == exact


def test_refitting_the_wait_changes_no_plan(monkeypatch):
    request = make_request(numbers(500, 14), "y")
    plan, wait = Job(request).plan, pace.wait_for(Job(request))
    monkeypatch.setitem(pace.FITS, ("forest", "exact"), (5, 0, 0))
    assert pace.wait_for(Job(request)) > 20 * wait
    assert Job(request).plan == plan


def test_a_budget_past_the_limit_is_said(monkeypatch):
    monkeypatch.setattr("shapley_core.refit.plan.LARGEST_BUDGET", 64)
    table = numbers(60, 8)
    cut, within = (explain(table, "y", model="linear", budget=b, tolerance=0) for b in (200, 64))
    assert cut.n_coalitions == 64
    assert [text for text in cut.warnings if text not in within.warnings] == [
        "The budget of 200 coalitions is past the limit, so at most 64 were sampled."
    ]
