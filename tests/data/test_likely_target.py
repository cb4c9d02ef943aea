import numpy as np
import pandas as pd
import pytest

from shapley_core import read_table
from shapley_core.data.likely_target import likely_target
from shapley_core.runs.draft import Draft

USUAL_TARGETS = {
    "boston.csv": "y",
    "penguins.csv": "species",
    "winequality-red.csv": "quality",
    "titanic.csv": "survived",
    "california_housing.csv": "median_house_value",
    "diamonds.csv": "price",
    "Telco-Customer-Churn.csv": "Churn",
    "AmesHousing.txt": "SalePrice",
    "bike_day.csv": "cnt",
    "SeoulBikeData.csv": "Rented Bike Count",
    "mpg.csv": "mpg",
    "Concrete_Data.xls": "Concrete compressive strength(MPa, megapascals)",
    "API_NY.GDP.PCAP.CD_DS2_en_csv_v2.csv": "2015",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*USUAL_TARGETS, "swiss.csv"])
def test_a_real_table_opens_ready_to_run_on_its_usual_target(real_table, name):
    draft = Draft(name, real_table(name).read_bytes())
    target = draft.read().job().request.settings.target
    # Nothing in swiss.csv sets the textbook's target, Fertility, above its last column.
    assert target == USUAL_TARGETS.get(name, "Infant.Mortality")


def table_of(*names, **columns):
    random = np.random.default_rng(0)
    return pd.DataFrame({name: random.normal(size=60) for name in names} | columns)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (table_of("a", "b", "c"), "c"),
        (table_of("a", "Target", "price"), "Target"),
        (table_of("a", "unitPrice", "c"), "unitPrice"),
        (table_of("a", "price", bought=["yes", "no"] * 30), "bought"),
        (table_of("a", "b", "year"), "a"),
        (table_of("a", "b", note=[f"text {n}" for n in range(60)]), "a"),
        (table_of("a", "b", when=pd.date_range("2020", periods=60)), "a"),
        (table_of("a", "b", target=1), "a"),
        (table_of("a", "b", blank=np.nan), "b"),
        (pd.DataFrame({"a": [1, 1], "b": [2, 2]}), "b"),
    ],
)
def test_name_kind_and_place(table, expected):
    assert likely_target(table) == expected


def test_a_column_named_like_its_file(tmp_path):
    table_of("a", "grip", "c").to_csv(tmp_path / "grip.csv", index=False)
    assert likely_target(read_table(tmp_path / "grip.csv")) == "grip"
