"""A fitted model's SHAP values against their definition, and beside the shap library's default."""

from collections.abc import Callable, Iterator
from math import comb
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import shap
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.cases import Line
from shapley_core import explain_fitted, read_table
from shapley_core.support.arrays import Floats

CHECKED_ROWS, SEEDS = 12, range(1_000, 1_003)
TELCO = ["Contract", "InternetService", "PaymentMethod", "TechSupport", "tenure", "MonthlyCharges"]
DIAMONDS = ["cut", "color", "clarity", "carat", "depth", "table"]
CASES = [  # the first so many columns are categories
    ("Telco-Customer-Churn.csv", "Churn", TELCO, 4, LogisticRegression()),
    ("Telco-Customer-Churn.csv", "Churn", TELCO, 4, HistGradientBoostingClassifier(max_iter=30)),
    ("diamonds.csv", "price", DIAMONDS, 3, RandomForestRegressor(20, random_state=0)),
]
MOST_ROWS = 2_000


def measure(data: Path) -> Iterator[Line]:
    for file, target, columns, n_texts, estimator in CASES:
        table = read_table(data / file)
        table = table.sample(MOST_ROWS, random_state=0, ignore_index=True)
        texts = OneHotEncoder(sparse_output=False), columns[:n_texts]
        encode = make_column_transformer(texts, remainder=StandardScaler())
        model = make_pipeline(encode, estimator).fit(inputs := table[columns], table[target])
        yield {"model": f"{type(estimator).__name__}, {file}"} | _compared(model, inputs)


def _compared(model: Any, table: pd.DataFrame) -> Line:
    def predict(rows: pd.DataFrame) -> Floats:
        return (
            model.predict_proba(rows)[:, 1] if hasattr(model, "classes_") else model.predict(rows)
        )

    def of_codes(codes: Floats) -> Floats:
        cells = zip(table, codes.T.astype(int), strict=True)
        return predict(pd.DataFrame({name: table[name].array[at] for name, at in cells}))

    truth = np.array([_by_definition(predict, table, row) for row in range(CHECKED_ROWS)])
    # shap takes only numbers, so each cell is given as the first row that has it.
    codes = np.array(
        [table.index.to_series().groupby(table[n]).transform("min") for n in table], float
    )
    explainer = shap.Explainer(of_codes, codes.T)
    explainer(codes.T[:1], silent=True)  # which compiles it
    explain_fitted(model, table.head(50), background=8)
    start = perf_counter()
    theirs = explainer(codes.T[:CHECKED_ROWS], silent=True).values
    their_seconds, start = (perf_counter() - start) / CHECKED_ROWS * len(table), perf_counter()
    results = [explain_fitted(model, table, seed=seed) for seed in SEEDS]
    seconds = (perf_counter() - start) / len(SEEDS)
    missed = np.array([result.values[:CHECKED_ROWS, :, -1] - truth for result in results])
    errors = np.array([result.standard_errors[:CHECKED_ROWS, :, -1] for result in results])
    size = np.linalg.norm(truth)
    return {
        "error": f"{np.linalg.norm(missed) / len(SEEDS) ** 0.5 / size:.1%}",
        "whiskers cover": f"{(np.abs(missed) <= 1.96 * errors).mean():.0%}",
        "time": f"{seconds:.1f} s",
        "shap's error": f"{np.linalg.norm(theirs - truth) / size:.1%}",
        "shap's time, over ours": f"{their_seconds / seconds:.1f}",
    }


def _by_definition(
    predict: Callable[[pd.DataFrame], Floats], table: pd.DataFrame, row: int
) -> Floats:
    n, values = table.shape[1], np.zeros(table.shape[1])
    for members in np.ndindex(*[2] * n):
        held, size = np.array(members, bool), sum(members)
        worth = predict(table.assign(**table.loc[row, held].to_dict())).mean()
        values[held] += worth / (n * comb(n - 1, max(size - 1, 0)))
        values[~held] -= worth / (n * comb(n - 1, min(size, n - 1)))
    return values
