"""What was asked for: everything that decides a run's numbers, as plain data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from shapley_core.errors import ShapleyError, quoted, unknown
from shapley_core.support.arrays import Ints, Mask
from shapley_core.support.words import shortened, without_question

TASKS = ("auto", "regression", "classification")
EVALUATIONS = ("held-out", "in-sample", "split")
METHODS = ("auto", "exact", "sampled", "branches")
SCALES = ("linear", "log")
DEFAULT_MODEL = "blend"
TEST_FRACTION = 0.2
TOLERANCE = 0.02
AUTO = "auto"  # a setting that the table decides
CONTROLS = "Controls"  # the feature that stands for all controls


@dataclass(frozen=True)
class Lineup:
    """Maps the features that a result lists to the players that a coalition can hold or lack.

    Any controls are one more feature, the first. Every coalition has them, so they are no player.
    Players can enter in stages. Each stage is a game of its own, with all before it as controls.
    """

    players: tuple[str, ...]
    has_controls: bool = False
    order: tuple[int, ...] = ()  # each player's stage from 0; empty if there is only one

    @cached_property
    def stages(self) -> list[Ints]:
        """The players of each."""
        order = np.array(self.order or [0] * len(self.players))
        return [np.flatnonzero(order == stage) for stage in range(order.max() + 1)]

    def stage_of(self, feature: int) -> int:
        """A feature's stage from 0, and -1 for the controls."""
        if feature < self.player_slice.start:
            return -1
        return self.order[feature - self.player_slice.start] if self.order else 0

    @property
    def features(self) -> tuple[str, ...]:
        return (CONTROLS, *self.players) if self.has_controls else self.players

    @property
    def player_slice(self) -> slice:
        """The players among the features."""
        return slice(int(self.has_controls), None)

    def feature_of(self, player: int) -> int:
        return player + self.has_controls

    def players_of(self, features: Ints) -> Ints:
        """Number features as kernels do, where the controls are a last player, always held."""
        return (features - self.has_controls) % (len(self.players) + 1)

    def by_feature(self, of_players: np.ndarray, of_controls: ArrayLike, axis: int = 0) -> Any:
        """An array whose axis of players becomes one of features."""
        if not self.has_controls:
            return of_players
        return np.insert(of_players, 0, of_controls, axis)

    def held_by(self, coalitions: Mask) -> Mask:
        """Turn coalitions as (..., players) into the features they hold, as (..., features)."""
        return self.by_feature(coalitions, True, -1)


@dataclass(frozen=True)
class Settings:
    target: str
    players: dict[str, list[str]]  # each feature's columns
    task: str = "auto"
    model: str = DEFAULT_MODEL  # a built-in model's name, or a description of an estimator
    model_options: dict[str, Any] = field(default_factory=dict)
    evaluation: str = "held-out"
    test_fraction: float = TEST_FRACTION
    method: str = "auto"
    budget: int | None = None
    effort: float | None = None
    tolerance: float = TOLERANCE
    seed: int = 0
    label: str | None = None  # a column that names the rows
    hold_out_by: list[str] = field(default_factory=list)  # rows that agree in all are one group
    time: str | None = None
    weights: str | None = None
    scale: str = "linear"  # "log" fits the target's logarithm
    per: str | None = None  # the exposure: the target is divided by it, and rows count by it
    calendar: list[str] = field(default_factory=list)  # the columns worked out from a date
    controls: list[str] = field(default_factory=list)
    order: list[list[str]] = field(default_factory=list)  # players by stage; the rest come last
    series: str | None = None  # the time whose stretches are held out, or times.ROW_ORDER
    steps: list[str] = field(default_factory=list)  # the target's answers, which count from 1
    blanks: dict[str, list[float]] = field(default_factory=dict)  # codes for missing, by column

    def __post_init__(self) -> None:
        options = {"task": TASKS, "evaluation": EVALUATIONS, "method": METHODS, "scale": SCALES}
        for name, known in options.items():
            if getattr(self, name) not in known:
                raise unknown(name, getattr(self, name), known)
        if not (isinstance(self.seed, Integral) and 0 <= self.seed < 2**32):
            raise ShapleyError("The seed must be a whole number from 0 to 4,294,967,295.")
        if not (isinstance(self.test_fraction, Real) and 0 < self.test_fraction < 1):
            raise ShapleyError("The test fraction must lie between 0 and 1, such as 0.2.")
        if not (isinstance(self.tolerance, Real) and self.tolerance >= 0):
            raise ShapleyError("The tolerance must be zero or more, such as 0.02.")
        if not isinstance(self.budget, Integral | None):
            raise ShapleyError("The budget must be a whole number of coalitions.")
        if self.effort is not None and not (isinstance(self.effort, Real) and self.effort > 0):
            raise ShapleyError("The effort must be a number above zero, such as 30.")
        columns = [name for name in (*self.hold_out_by, self.time) if name]
        if self.evaluation == "in-sample" and columns:
            raise ShapleyError(
                f"In-sample holds no rows out, so it cannot go by {quoted(columns)}. "
                "Choose the held-out evaluation or a split."
            )

    @cached_property
    def lineup(self) -> Lineup:
        listed = {name: at for at, stage in enumerate(self.order) for name in stage}
        places = [listed.get(name, len(self.order)) for name in self.players]
        stages = sorted(set(places))
        order = tuple(map(stages.index, places)) if len(stages) > 1 else ()
        return Lineup(tuple(self.players), bool(self.controls), order)

    @property
    def stages(self) -> list[list[str]]:
        """The players' names by stage, with the last stage too."""
        names = list(self.players)
        return [[names[player] for player in stage] for stage in self.lineup.stages]

    @property
    def features(self) -> dict[str, list[str]]:
        """Each feature's columns."""
        return ({CONTROLS: self.controls} if self.controls else {}) | self.players

    @property
    def columns(self) -> list[str]:
        return [column for columns in self.features.values() for column in columns]

    @property
    def lone_columns(self) -> list[str]:
        """The players that are no group."""
        return [columns[0] for columns in self.players.values() if len(columns) == 1]

    @property
    def role_columns(self) -> list[str]:
        return [name for name in (*self.hold_out_by, self.time, *self.weight_columns) if name]

    @property
    def weight_columns(self) -> list[str]:
        """The columns by whose product a row counts."""
        return [name for name in (self.per, self.weights) if name]

    @property
    def transforms_target(self) -> bool:
        return self.scale == "log" or self.per is not None

    @property
    def kept_columns(self) -> list[str]:
        """All that a run needs of a table, in the order in which it is shown."""
        names = [self.label, *self.columns, *self.dates, *self.role_columns, self.target]
        return [name for name in dict.fromkeys(names) if name is not None]

    @property
    def dates(self) -> list[str]:
        """The dates from which the calendar's columns are worked out."""
        return list(dict.fromkeys(name.rpartition(": ")[0] for name in self.calendar))


@dataclass(frozen=True)
class Plan:
    """How the values are worked out. On a result, it is what was done."""

    method: str  # a name in refit.solvers.SOLVERS
    n_coalitions: int  # before a sampled run, the most
    seconds: float  # of one core, nominally
    effort: float | None = None  # of the walk over branches; before a run, the most
    stages: tuple["Plan", ...] = ()  # if there are several; the other fields then sum them up

    @classmethod
    def of_stages(cls, stages: Sequence["Plan"]) -> "Plan":
        if len(stages) == 1:
            return stages[0]
        return cls(
            next((stage.method for stage in stages if not stage.exact), "exact"),
            sum(stage.n_coalitions for stage in stages),
            sum(stage.seconds for stage in stages),
            max((stage.effort for stage in stages if stage.effort), default=None),
            tuple(stages),
        )

    @property
    def exact(self) -> bool:
        return self.method in ("exact", "closed-form")


@dataclass(frozen=True)
class Remedy:
    """A change that one click makes."""

    label: str  # in the words of a button
    settings: dict[str, Any] = field(default_factory=dict)  # as `explain` takes them
    ticks: dict[str, bool] = field(default_factory=dict)  # columns to use as features, or to drop


@dataclass(frozen=True)
class Notice:
    """A note of what was decided for the user, or a warning about what only they can settle."""

    kind: str
    text: str
    columns: list[str] = field(default_factory=list)
    remedies: list[Remedy] = field(default_factory=list)


def as_notices(kind: str, sentences: Iterable[str]) -> list[Notice]:
    """Wrap warnings that no click can mend."""
    return [Notice(kind, sentence) for sentence in sentences]


@dataclass(frozen=True)
class Source:
    """Where a table came from, so that a run can be named and repeated."""

    name: str = "table.csv"
    options: dict[str, Any] = field(default_factory=dict)  # read_table's keywords
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed
    doubts: list[str] = field(default_factory=list)  # the notes that deserve a warning
    decisions: dict[str, Any] = field(default_factory=dict)  # for reading a second file alike
    doubted_codes: list[list[Any]] = field(default_factory=list)  # each doubt, code and columns
    units: dict[str, str] = field(default_factory=dict)  # by column, such as "$" or "kg"
    labels: dict[str, str] = field(default_factory=dict)  # the file's variable labels, by column
    path: str | None = None  # so that nothing is saved over it; no run file holds it

    def titled(self, name: str) -> str:
        """A column's name with any variable label, as in "q2 (Monthly fee)"."""
        if name not in self.labels:
            return name
        return f"{name} ({shortened(self.labels[name].removesuffix(f' ({name})'), 60)})"

    def quoted(self, *names: str, most: int = 8) -> str:
        """Columns for a note or a warning, which is shown beside both names and labels."""
        return quoted(map(self.titled, names), most)


@dataclass(frozen=True, eq=False)
class Request:
    table: pd.DataFrame
    settings: Settings
    rows: pd.DataFrame | None = None
    source: Source = field(default_factory=Source)
    rows_source: Source | None = None
    rows_scored: bool = False  # whether the score is that of `rows` rather than of `table`
    notices: list[Notice] = field(default_factory=list)  # found in the whole table, and not heeded
    notes: list[Notice] = field(default_factory=list)  # the decisions made for the user
    has_repeats: bool = False  # whether some of `rows` copy training rows, and so are not scored

    @property
    def scored_against_own_mean(self) -> bool:
        """Whether guessing means the scored rows' own mean, as they can lie at another level."""
        return self.rows_scored or self.settings.time is not None

    def clock_of(self, column: object) -> str:
        """How a column of durations or times of day is written. Blank for any other."""
        form = self.source.decisions.get("duration", {}).get(column, "")
        return form if column in self.table and self.table[column].dtype.kind in "iuf" else ""

    def unit_of(self, column: object) -> str:
        """The currency sign or unit of a column of numbers. Blank for any other."""
        unit = self.source.units.get(str(column), "")
        is_amount = unit and column in self.table and self.table[column].dtype.kind in "iuf"
        return unit if is_amount and not self.clock_of(column) else ""

    def shown(self, name: object) -> str:
        """What people call a column or a feature: its label, less a question that items share."""
        return self._items.get(label := self.label_of(name), label)

    @cached_property
    def _items(self) -> dict[str, str]:
        names = dict.fromkeys([*self.settings.features, *self.settings.columns])
        return without_question(
            [self.label_of(n) for n in names if n not in self.settings.calendar]
        )

    def label_of(self, name: object) -> str:
        """The whole variable label, or else the name."""
        name, labels = str(name), self.source.labels
        if name in self.settings.calendar:
            date, _, part = name.rpartition(": ")
            return f"{labels.get(date, date)}: {part}"
        return labels.get(name, name) if self.settings.players.get(name, [name]) == [name] else name

    def with_model(self, model: str, options: dict[str, Any]) -> "Request":
        """The same run with another model, by whichever method then suits."""
        return self.changed(model=model, model_options=options)._with_players(self.settings.players)

    def changed(self, **settings: Any) -> "Request":
        return replace(self, settings=replace(self.settings, **settings))

    def keeping(self, features: list[str]) -> "Request":
        """The same run on fewer features, by whichever method then suits."""
        players = {name: cols for name, cols in self.settings.players.items() if name in features}
        return self._with_players(players)

    def grouping(self, groups: dict[str, list[str]]) -> "Request":
        """The same run with some lone columns in groups, each where its first column was."""
        group_of = {column: name for name, columns in groups.items() for column in columns}
        names = (group_of.get(cols[0], name) for name, cols in self.settings.players.items())
        players = {name: (self.settings.players | groups)[name] for name in names}
        # A group enters with the earliest of its columns.
        old = self.settings.players
        order = [[group_of.get(old[n][0], n) for n in stage] for stage in self.settings.stages[:-1]]
        return self.changed(order=order)._with_players(players)

    def with_first(self, feature: str) -> "Request":
        """The same run with one feature as a stage of its own, before all others."""
        order = [[feature], *self.settings.stages[:-1]]
        return self.changed(order=order)._with_players(self.settings.players)

    def _with_players(self, players: dict[str, list[str]]) -> "Request":
        left, order = dict(players), []
        for stage in self.settings.order:  # each player once, in its earliest stage
            if names := [name for name in stage if left.pop(name, None)]:
                order.append(names)
        anew = {"method": "auto", "budget": None, "effort": None, "tolerance": TOLERANCE}
        return self.changed(players=players, order=order, **anew)
