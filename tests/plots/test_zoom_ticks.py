import numpy as np
import pytest

from shapley_core import explain, plots
from tests.support import QUICK, dear_houses, numbers, policies


def read(ticks):
    return [float(text.replace("−", "-").strip("%")) for _, text in ticks]


def assert_ticked_everywhere(ladder, values, shown):
    """Every label is true to its place, and any fiftieth of the axis has three of them."""
    for level in ladder:
        ticks = [(at, text) for at, text in level if values.min() <= at <= values.max()]
        places = np.array([at for at, _ in ticks])
        np.testing.assert_allclose(read(ticks), shown(places), atol=1e-6)
    assert np.histogram(places, 50, (values.min(), values.max()))[0].min() >= 3


def test_a_zoom_finds_true_ticks_in_points():
    result = explain(dear_houses(), "price", model="forest", model_options=QUICK)
    ladder = plots.beeswarm(result).layout.meta["xaxis"]
    assert_ticked_everywhere(ladder, result.values[..., 1], lambda at: 100 * at)


def test_a_zoom_finds_true_ticks_in_percent_and_on_a_log_axis():
    table = policies()
    result = explain(table, "cost", ["age", "power"], scale="log", model="linear")
    ladders = plots.dependence(result, "age", log=True).layout.meta
    assert_ticked_everywhere(ladders["xaxis"], np.log10(table["age"]), lambda at: 10**at)
    assert_ticked_everywhere(ladders["yaxis"], result.values[:, 0], lambda at: 100 * np.expm1(at))
    assert {text[0] for at, text in ladders["yaxis"][-1] if 0 < at < 1} == {"+"}


@pytest.mark.parametrize("plot", [plots.beeswarm, plots.dependence])
def test_a_plain_axis_is_left_to_plotly(plot):
    assert plot(explain(numbers(), "y", model="linear")).layout.meta is None
