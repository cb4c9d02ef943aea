import pytest

from shapley_core import explain
from shapley_core.intake import make_request
from shapley_core.refit.job import Job
from tests.support import numbers


@pytest.mark.parametrize(
    ("rows", "columns", "model", "exact"),
    [
        (500, 17, "forest", True),
        (3_000, 14, "forest", True),
        (3_000, 80, "forest", False),
        (120_000, 8, "forest", True),
        (120_000, 10, "forest", False),
        (2_000, 200, "forest", False),
        (500, 24, "linear", True),
        (500, 40, "linear", False),
        (500, 6, "boosting", True),
        (500, 12, "sklearn-forest", False),
    ],
)
def test_auto_is_exact_where_that_is_quick(rows, columns, model, exact):
    assert Job(make_request(numbers(rows, columns), "y", model=model)).plan.exact == exact


def test_a_budget_past_the_limit_is_said(monkeypatch):
    for module in ("refit.plan", "presentation.warnings"):
        monkeypatch.setattr(f"shapley_core.{module}.MAX_BUDGET", 64)
    table = numbers(60, 8)
    cut, within = (explain(table, "y", model="linear", budget=b, tolerance=0) for b in (200, 64))
    assert cut.n_coalitions == 64
    assert [text for text in cut.warnings if text not in within.warnings] == [
        "The budget of 200 coalitions is past the limit, so at most 64 were sampled."
    ]
