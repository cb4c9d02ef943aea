"""Decides which rows train, which are scored and which are explained, and encodes them."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

from shapley_core.data.columns import Encoder
from shapley_core.data.target import encode_target
from shapley_core.errors import ShapleyError
from shapley_core.limits import MAX_VALUES, MIN_ROWS
from shapley_core.refit.problem import NO_TWIN, Column, Problem
from shapley_core.request import Request, Settings
from shapley_core.support.arrays import Floats, Ints

N_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Study:
    """A problem, and what to make of the predictions for its query rows."""

    problem: Problem
    trained: Ints  # the table's rows that models learn from
    scored: Ints  # the query rows whose target is known
    truth: Floats  # (scored, outputs)
    explained: slice  # the query rows that get Shapley values
    shown: pd.DataFrame  # those rows as the user knows them
    output_names: list[str]
    encoders: dict[str, Encoder]

    @cached_property
    def baseline_losses(self) -> Floats:
        return np.square(self.truth - self.problem.base).sum(axis=1)

    def score_of(self, squared_error: Floats) -> Floats:
        """R² against the base value; for classes that is the Brier skill."""
        return 1 - squared_error / (self.baseline_losses.sum() or 1)

    def scores(self, predictions: Floats) -> Floats:
        """(coalitions, query rows, outputs) -> (coalitions,)"""
        rows = slice(None) if len(self.scored) == predictions.shape[1] else self.scored
        return self.score_of(np.array([np.square(p[rows] - self.truth).sum() for p in predictions]))

    def score_error(self, predictions: Floats) -> float:
        """The standard error of one model's score, over the choice of scored rows."""
        losses = np.square(predictions[self.scored] - self.truth).sum(axis=1)
        baseline = self.baseline_losses.mean() or 1
        influence = (losses - self.baseline_losses * losses.mean() / baseline) / baseline
        return float(influence.std() / np.sqrt(len(losses)))

    def encode(self, rows: pd.DataFrame) -> Floats:
        return np.column_stack([encode(rows[name]) for name, encode in self.encoders.items()])


def make_study(request: Request) -> Study:
    table, settings, rows = request.table, request.settings, request.rows
    target, output_names = encode_target(table[settings.target], settings.task)
    known = ~np.isnan(target[:, 0])
    train, query = np.flatnonzero(known), np.arange(len(table))
    if settings.evaluation == "split":
        train = _training_part(train, target[train], settings)
        query = np.setdiff1d(query, train)
    twins, folds = np.full(len(table), NO_TWIN), np.zeros(len(train), dtype=np.int64)
    if settings.evaluation == "held-out":
        twins[train], folds = np.arange(len(train)), _folds(target[train], settings.seed)

    shown = table.iloc[query] if len(query) < len(table) else table
    if rows is not None:
        shown, query = rows, query[known[query]]
    if (cells := len(shown) * len(settings.players) * len(output_names)) > MAX_VALUES:
        raise ShapleyError(
            f"Rows × features × classes come to {cells:,} values, past the limit of "
            f"{MAX_VALUES:,}. Explain fewer rows with a train/test split, or use fewer features."
        )

    encoders = {name: Encoder.of(table[name]) for name in settings.columns}
    columns = []
    for player, names in enumerate(settings.players.values()):
        for name in names:
            values = encoders[name](table[name])
            asked = _take(values, query)
            if rows is not None:
                asked = np.concatenate([asked, encoders[name](rows[name])])
            columns.append(Column(player, encoders[name].levels, _take(values, train), asked))
    twins = np.append(twins[query], np.full(0 if rows is None else len(rows), NO_TWIN))
    problem = Problem(
        tuple(settings.players), tuple(columns), target[train], folds, twins, int(settings.seed)
    )
    scored, explained = np.flatnonzero(known[query]), slice(len(twins) - len(shown), None)
    return Study(
        problem, train, scored, target[query[scored]], explained, shown, output_names, encoders
    )


def _take(values: Floats, rows: Ints) -> Floats:
    return values if len(rows) == len(values) else values[rows]


def _folds(target: Floats, seed: int) -> Ints:
    stratified = target.shape[1] > 1 and target.sum(axis=0).max() >= N_FOLDS
    splitter = (StratifiedKFold if stratified else KFold)(N_FOLDS, shuffle=True, random_state=seed)
    folds = np.empty(len(target), dtype=np.int64)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # we warn of rare classes
        for fold, (_, held_out) in enumerate(splitter.split(target, target.argmax(axis=1))):
            folds[held_out] = fold
    return folds


def _training_part(rows: Ints, target: Floats, settings: Settings) -> Ints:
    """A random part of the rows, with each class in proportion, however rare."""
    n_test = round(len(rows) * settings.test_fraction)
    if n_test < 2 or len(rows) - n_test < MIN_ROWS:
        raise ShapleyError(
            f"A test fraction of {settings.test_fraction:g} leaves {len(rows) - n_test} rows to "
            f"train on and {n_test} to test. Change it, or use the held-out evaluation."
        )
    shuffled = np.random.default_rng(settings.seed).permutation(len(rows))
    by_class = shuffled[np.argsort(target.argmax(axis=1)[shuffled], kind="stable")]
    return np.delete(rows, by_class[((np.arange(n_test) + 0.5) * len(rows) / n_test).astype(int)])
