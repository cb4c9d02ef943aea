"""Tables to try, as CSV files made from data that scikit-learn and Plotly ship."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import plotly.data

DIABETES_NAMES = {
    "bmi": "BMI",
    "bp": "blood pressure",
    "s1": "cholesterol",
    "s2": "LDL",
    "s3": "HDL",
    "s4": "chol. / HDL",
    "s5": "log triglycerides",
    "s6": "glucose",
    "target": "progression",
}


@dataclass(frozen=True)
class Example:
    title: str
    about: str
    table: Callable[[], pd.DataFrame]  # with its target last
    settings: dict[str, Any] = field(default_factory=dict)

    def csv(self) -> bytes:
        return self.table().to_csv(index=False).encode()


def _diabetes() -> pd.DataFrame:
    from sklearn.datasets import load_diabetes  # slow to import

    patients = load_diabetes(as_frame=True, scaled=False).frame
    return patients.rename(columns=DIABETES_NAMES)


def _wine() -> pd.DataFrame:
    from sklearn.datasets import load_wine

    wines = load_wine(as_frame=True)
    return wines.data.assign(cultivar=wines.target.map(dict(enumerate("ABC"))))


def _tips() -> pd.DataFrame:
    tips = plotly.data.tips()
    return tips[[*tips.columns.drop("tip"), "tip"]]


def _linear() -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns = random.normal([4, 3, 2, 1], np.sqrt([1, 2, 3, 4]), (100_000, 4))
    target = columns @ [0.1, 0.2, 0.3, 0.4] + random.normal(0, 0.001, len(columns))
    return pd.DataFrame(columns, columns=["x1", "x2", "x3", "x4"]).assign(y=target).round(5)


def _stand_in() -> pd.DataFrame:
    """Sales follow the temperature alone, and the sunshine only goes with that."""
    warmth, clouds, luck = np.random.default_rng(0).normal(size=(3, 5_000))
    temperature = (20 + 4 * warmth).round(1)
    sunshine = (7 + 1.8 * (0.9 * warmth + 0.19**0.5 * clouds)).round(1)
    sales = (10 * temperature + 100 + 15 * luck).round()
    return pd.DataFrame({"temperature": temperature, "sunshine": sunshine, "ice creams": sales})


EXAMPLES = {
    "example-diabetes.csv": Example("Diabetes", "Predict a number: 442 patients.", _diabetes),
    "example-wine.csv": Example("Wine", "Predict one of three classes: 178 wines.", _wine),
    "example-tips.csv": Example("Restaurant tips", "With categories: 244 bills.", _tips),
    "example-linear.csv": Example(
        "A straight line",
        "Four independent variables, where SHAP and retraining agree.",
        _linear,
        {"model": "linear", "evaluation": "split"},
    ),
    "example-stand-in.csv": Example(
        "A stand-in",
        "Two related variables, where SHAP and retraining disagree.",
        _stand_in,
        {"model": "linear"},
    ),
}
