"""Signs that rows are not independent or not equal, which few people would think to ask about."""

import re

import numpy as np
import pandas as pd

from shapley_core.data.columns import kind_of, to_numbers
from shapley_core.data.outcome import learnt_target
from shapley_core.request import Notice, Settings
from shapley_core.support.arrays import some_rows
from shapley_core.support.words import counted

WHO = (
    "customer|client|patient|subject|participant|respondent|person|individual|user|member|student|"
    "pupil|employee|household|family|account|firm|company|animal|mouse|device|driver|player"
)
ID_NAME = re.compile(
    rf"(?i:(^|[\W_])(id|key|uuid)|({WHO})[\W_]?(id|no|nr|number|code))\W*$|[a-z]I[Dd]$"
)
WHO_NAME = re.compile(rf"(?i)({WHO})([\W_]?name)?")
# A plain "weight" is more often that of a car or a patient.
WEIGHT_NAME = re.compile(
    r"(?i)(sampl(e|ing)|survey|design|panel|household|hh|pop(ulation)?|post.?strat\w*|freq(uency)?)"
    r"[\W_]?(weights?|wt)|[adfp]n?weight|weights|\w*wgh?t\d?|(per|hh|final|fnl|asec)_?wt|"
    r"wt(ssall|ss|finl|(int|mec)\dyr)"
)
TIME_NAME = re.compile(r"(?i)date|time|timestamp|period|day|week|month|quarter|wave|t")
NUMBERED_NAME = re.compile(r"(?i)(id|#|(^|[\W_])(no|nr|num|number))\W*$")
MOST_ROWS, MOST_CELLS = 200_000, 5_000_000
FEWEST_GROUPS, FEWEST_NAMED_GROUPS = 10, 5  # of any column, and of one that is named as an ID
REPEATING_ROWS = 0.2  # the fraction of rows that must repeat an ID
ALIKE = 0.4  # the correlation between neighbours' targets
COPIED_ROWS = 0.1
DRIFT = 0.15  # how much worse the earlier average must guess than the overall one


def repeated_id(table: pd.DataFrame, name: str, target: str) -> bool:
    """Named like an ID, or text that several other columns are fixed by; and it does repeat."""
    named, column = bool(ID_NAME.search(name)), table[name].iloc[:MOST_ROWS]
    known, kind = named or bool(WHO_NAME.fullmatch(name)), kind_of(column)
    if kind == "date" or (kind == "number" and not (known and (column.dropna() % 1 == 0).all())):
        return False
    n_groups, n_rows = column.nunique(), column.count()
    fewest = FEWEST_NAMED_GROUPS if named else FEWEST_GROUPS
    if not fewest <= n_groups <= (1 - REPEATING_ROWS if known else 0.5) * n_rows:
        return False
    if known:
        return True
    common = column.isin(column.value_counts().index[:30]).to_numpy().nonzero()[0]
    rows = table.iloc[common[some_rows(len(common), 300)]]
    groups = pd.factorize(rows[name])[0]
    firsts = np.unique(groups, return_index=True)[1][groups]
    others = (pd.factorize(rows[other])[0] for other in rows if other not in (name, target))
    return sum(c.max() + 1 >= FEWEST_GROUPS and (c == c[firsts]).all() for c in others) >= 2


def survey_weight(column: pd.Series) -> bool:
    if not (WEIGHT_NAME.fullmatch(str(column.name)) and kind_of(column) == "number"):
        return False
    return bool(0 <= column.min() < column.max())


def notices(table: pd.DataFrame, settings: Settings) -> list[Notice]:
    """Only those that the settings have not already heeded."""
    if settings.transforms_target:
        table = table.copy(deep=False)
        table[settings.target] = learnt_target(table, settings)[0][:, 0]
    spoken_for = settings.target, settings.per, *settings.calendar
    names, found = [name for name in table if name not in spoken_for], []
    if settings.evaluation != "in-sample":  # which holds nothing out in the first place
        if not settings.hold_out_by:
            found += _groups(table, names, settings.target) or _copies(table, settings)
        if not settings.time:
            found += _time(table, names, settings.target)
        elif not settings.controls:
            found += _drift(table, settings.time, settings.target)
    if not settings.weights:
        found += [_weights(name) for name in names if survey_weight(table[name])][:1]
    return found


def _groups(table: pd.DataFrame, names: list[str], target: str) -> list[Notice]:
    # Of patients within clinics, the patients: theirs are the rows that are most alike.
    found = [name for name in names if repeated_id(table, name, target)]
    counts = {name: table[name].nunique() for name in found or _ids_by_content(table[names])}
    if not counts:
        return []
    name = max(counts, key=lambda name: (counts[name], bool(NUMBERED_NAME.search(name))))
    finding = (
        f'"{name}" looks like an ID that repeats: {counted(len(table), "row")} come from '
        f"{counts[name]:,} of them. A model can recognise each one by its other rows, which "
        "inflates the score and credits columns that merely tell them apart."
    )
    return [Notice(finding, f'Hold out all rows of each "{name}" together', "hold_out_by", [name])]


def _ids_by_content(table: pd.DataFrame) -> list[str]:
    """Columns that repeat and fix others, as a customer's number fixes their age and town.

    It is only a guess, so no column is left out for it.
    """
    table = table.iloc[: min(MOST_ROWS, MOST_CELLS // max(table.shape[1], 1))]
    if not (candidates := [name for name in table if _may_be_id(table[name])]):
        return []
    codes = np.array([pd.factorize(table[name])[0] for name in table], np.int32)
    return [
        name
        for name in candidates
        if _n_traits(table, codes, name) >= (1 if NUMBERED_NAME.search(name) else 2)
    ]


def _may_be_id(column: pd.Series) -> bool:
    kind = kind_of(column)
    if kind == "date" or (kind == "number" and (_dates(column) or (column % 1 > 0).any())):
        return False
    most = 1 - REPEATING_ROWS if NUMBERED_NAME.search(str(column.name)) else 0.5
    return FEWEST_GROUPS <= column.nunique() <= most * column.count()


def _n_traits(table: pd.DataFrame, codes: np.ndarray, name: str) -> int:
    """How many columns it fixes that are more than its own label, or a band or a unit of it."""
    own = codes[table.columns.get_loc(name)]
    sizes = np.bincount(own + 1)[1:]
    commonest = np.argsort(-sizes, kind="stable")[: min((sizes > 1).sum(), 40)]
    if len(commonest) < FEWEST_GROUPS:
        return 0
    members = [np.flatnonzero(own == group)[:8] for group in commonest]
    firsts, count = np.array([rows[0] for rows in members]), 0
    alike = codes[:, np.concatenate(members)] == codes[:, firsts.repeat(list(map(len, members)))]
    if is_number := kind_of(table[name]) == "number":
        firsts = firsts[np.argsort(to_numbers(table[name].iloc[firsts]))]
    for other in np.flatnonzero(alike.all(axis=1) & (table.columns != name)):
        values, seen = table.iloc[firsts, other], codes[other, firsts]
        n_values = len(np.unique(seen))
        if kind_of(values) == "category":  # a label has one value for each, and a band one run
            follows = n_values == len(seen) or (is_number and (np.diff(seen) != 0).sum() < n_values)
        else:
            follows = is_number and (
                values.is_monotonic_increasing or values.is_monotonic_decreasing
            )
        count += not follows and np.bincount(seen + 1).max() < 0.8 * len(seen)
    return count


def _copies(table: pd.DataFrame, settings: Settings) -> list[Notice]:
    """Rows that agree in everything but a running number, far more often than by chance."""
    rows = table.iloc[:MOST_ROWS]
    used = rows[[*settings.columns, settings.target]]
    if any(
        used[name].nunique() > (1 - COPIED_ROWS) * len(used) for name in used.columns[::-1][:50]
    ):
        return []
    numbering = [n for n in rows if kind_of(rows[n]) == "number" and rows[n].is_unique]
    codes = np.array([pd.factorize(rows[name])[0] for name in rows if name not in numbering])
    shuffled = np.random.default_rng(0).permuted(codes, axis=1)
    copies, by_chance = (pd.DataFrame(each.T).duplicated().mean() for each in (codes, shuffled))
    if copies < COPIED_ROWS or by_chance > 0.002:
        return []
    finding = (
        f"{copies:.0%} of the rows are copies of other rows. A model that has learnt from one "
        "knows the answer for its copy, which inflates the score."
    )
    return [Notice(finding, "Hold out identical rows together", "hold_out_by", settings.columns)]


def _time(table: pd.DataFrame, names: list[str], target: str) -> list[Notice]:
    rows = table.iloc[some_rows(len(table), MOST_ROWS)]
    alike = {
        name: _neighbours_alike(rows[name], rows[target]) for name in names if _dates(rows[name])
    }
    name = max(alike, key=alike.__getitem__, default="")
    if not name or alike[name] < max(ALIKE, 4 / np.sqrt(len(rows))):
        return []
    finding = (
        f'Rows that are close in "{name}" have similar targets (correlation {alike[name]:.2f}). '
        "A row that is held out at random is predicted from its neighbours, later ones too, so the "
        "score flatters what the model could foresee."
    )
    return [Notice(finding, f'Predict each row only from earlier "{name}"', "time", [name])]


def _dates(column: pd.Series) -> bool:
    """A number named "time" can be a duration, unless the table is in its order."""
    name = str(column.name)
    if kind_of(column) != "number":
        return kind_of(column) == "date"
    in_order = bool(TIME_NAME.fullmatch(name)) and column.is_monotonic_increasing
    return (in_order or name.casefold() == "year") and column.nunique() > 2


def _in_time_order(times: pd.Series, target: pd.Series) -> pd.Series:
    """The target as numbers; of classes, whether it is the commonest."""
    is_class = kind_of(target) == "category"
    outcome = target.isin(target.mode()[:1]).to_numpy(float) if is_class else to_numbers(target)
    known = np.flatnonzero(times.notna().to_numpy() & target.notna().to_numpy())
    known = np.random.default_rng(0).permutation(known)  # a table can be sorted by its target
    return pd.Series(outcome[known[np.argsort(to_numbers(times)[known], kind="stable")]])


def _neighbours_alike(times: pd.Series, target: pd.Series) -> float:
    ranks = _in_time_order(times, target).rank()
    return float(np.nan_to_num(ranks.autocorr())) if ranks.iloc[1:-1].nunique() > 1 else 0.0


def _drift(table: pd.DataFrame, time: str, target: str) -> list[Notice]:
    if kind_of(table[time]) == "category":
        return []
    outcome = _in_time_order(table[time], table[target])
    later = outcome.iloc[max(len(outcome) // 6, 5) :]
    missed = np.square(later - outcome.expanding().mean().shift()).mean()
    if not missed > (1 + DRIFT + 10 / max(len(later), 1)) * later.var(ddof=0):
        return []
    finding = (
        f'The level of "{target}" changes with "{time}". No feature stands for that, so it is '
        "spread equally over all of them, even over those that do nothing."
    )
    return [Notice(finding, f'Allow for "{time}" first', "controls", [time])]


def _weights(name: str) -> Notice:
    finding = (
        f'"{name}" looks like a survey weight. Without it every row counts alike, so the results '
        "describe the sample and not the population."
    )
    return Notice(finding, f'Weight the rows by "{name}"', "weights", [name])
