"""What a run keeps of a table's file: how it was read, and its columns' labels and units."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, fields, replace

import pandas as pd

from shapley_core.data.columns import kind_of
from shapley_core.errors import ShapleyError
from shapley_core.reading.notes import one_line
from shapley_core.reading.table import File, read_table
from shapley_core.request import Source
from shapley_core.support.words import shortened

LONGEST_UNIT, LONGEST_LABEL, LONGEST_STEM = 20, 64, 30


def source_of(frame: pd.DataFrame) -> Source:
    """What read_table left in the frame's attrs."""
    known = (field.name for field in fields(Source))
    source = Source(**{key: frame.attrs[key] for key in known if key in frame.attrs})
    return replace(source, units=_units(frame), labels=_labels(frame))


def source_for_run(source: Source, blanks: dict[str, list[float]], kept: list[str]) -> Source:
    """Without the names of other columns, or doubts about a code that the run has no cell of."""
    settled = [
        doubt
        for doubt, code, columns in source.doubted_codes
        if all(code in blanks.get(name, ()) for name in columns if name in kept)
    ]
    notes, doubts = (
        [n for n in each if n not in settled] for each in (source.notes, source.doubts)
    )
    codes = [each for each in source.doubted_codes if each[0] not in settled]
    units, labels = ({n: by[n] for n in kept if n in by} for by in (source.units, source.labels))
    decisions = {key: value for key, value in source.decisions.items() if key != "extent"}
    source = replace(source, units=units, labels=labels, decisions=decisions)
    return replace(source, notes=notes, doubts=doubts, doubted_codes=codes)


def read_new_rows(file: File, table: pd.DataFrame, source: Source) -> pd.DataFrame:
    """A second file, read as the table was. A run's table has no attrs, so they are put back."""
    like = table.copy(deep=False)
    like.attrs = asdict(source)
    return read_table(file, like=like)


def _labels(frame: pd.DataFrame) -> dict[str, str]:
    """The frame's variable labels. One that would stand for two columns gets its column's name."""
    labels = _with_short_stems(_texts(frame, "labels"))
    uses = Counter(labels.get(str(name), str(name)) for name in frame)
    return {name: f"{text} ({name})" if uses[text] > 1 else text for name, text in labels.items()}


def _with_short_stems(labels: dict[str, str]) -> dict[str, str]:
    """Cuts a long question that items share, or a figure would cut off what tells them apart."""
    parts = {name: text.rpartition(" - ") for name, text in labels.items()}
    uses = Counter(stem for stem, _, _ in parts.values())
    long = {stem for name, (stem, _, _) in parts.items() if len(labels[name]) > LONGEST_LABEL}
    return labels | {
        name: shortened(stem, LONGEST_STEM) + joint + item
        for name, (stem, joint, item) in parts.items()
        if stem in long and uses[stem] > 1
    }


def _units(frame: pd.DataFrame) -> dict[str, str]:
    """The units of the frame's numbers, but for a column that was rescaled after it was read."""
    units, columns = {}, {str(name): at for at, name in enumerate(frame)}
    for name, unit in _texts(frame, "units").items():
        if kind_of(column := frame.iloc[:, columns[name]]) != "number":
            continue
        as_read, *extent = frame.attrs.get("decisions", {}).get("extent", {}).get(name, [None])
        if as_read != unit or _lies_as_read(column, *extent):
            units[name] = shortened(unit, LONGEST_UNIT)
    return units


def _lies_as_read(column: pd.Series, low: float, mean: float, high: float) -> bool:
    """Whether these could be some of the same rows. Logarithms or thousands would lie elsewhere."""
    sizes = column.abs().dropna()
    return sizes.empty or bool(low <= sizes.min() and mean / 10 <= sizes.max() <= high)


def _texts(frame: pd.DataFrame, key: str) -> dict[str, str]:
    given, names = frame.attrs.get(key, {}), set(map(str, frame))
    if not isinstance(given, Mapping):
        raise ShapleyError(f'attrs["{key}"] must map columns to texts, such as {{"price": "$"}}.')
    texts = {str(name): one_line(str(text or "")).strip() for name, text in given.items()}
    return {name: text for name, text in texts.items() if text and name in names}
