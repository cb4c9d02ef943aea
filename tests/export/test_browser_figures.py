import json

import numpy as np
import pytest

from shapley_core import explain, plots
from shapley_core.export.browser_figures import PHONE_WIDTH
from shapley_core.export.row_browser import listed_rows, view_of
from shapley_core.plots.narrow import FULL_WIDTH, narrowed
from shapley_core.presentation.rows_table import rows_table
from tests.support import numbers, patched


@pytest.mark.parametrize("most", [12, 14])
def test_a_listed_rows_waterfall_is_the_apis_at_both_widths(most):
    table = numbers(60, 14).assign(x0=lambda t: np.where(t["x0"] > 0, "a long level " * 5, "<b>"))
    table.loc[[2, 3], "y"] = np.nan, 900  # no actual, and one beyond the axis
    result, rows = explain(table, "y", model="linear", budget=60), np.arange(6)
    cells = rows_table(result, 0).of_rows(rows)
    sent = [view_of(result, 0, cells), listed_rows(result, 0, rows, cells, most)]
    view, listed = json.loads(json.dumps(sent))
    for row in listed:
        figure = patched(view["waterfall"], row["waterfall"])
        for name, width in (("wide", FULL_WIDTH), ("narrow", PHONE_WIDTH)):
            drawn = patched(figure, figure[name])
            expected = narrowed(plots.waterfall(result, row["row"], max_display=most), width)
            expected = json.loads(expected.update_layout(template=None).to_json())
            assert drawn["data"] == expected["data"][:-1]  # the last trace is only for hovering
            assert drawn["layout"] | {"template": {}} == expected["layout"]
