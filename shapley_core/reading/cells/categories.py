"""Categories: text with its spellings brought together, and codes with their labels."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.spellings import Spellings, narrowed
from shapley_core.reading.cells.strays import note_missing
from shapley_core.reading.notes import Notes, shown
from shapley_core.reading.stored import StoredColumn

# A column with more different texts than this, most of them used once, holds IDs or prose.
MOST_CATEGORIES = 50


def text_column(
    column: Spellings, missing: np.ndarray, known: list[str], notes: Notes
) -> pd.Series:
    """The column as text. Like spellings become an earlier table's, or else the commonest."""
    note_missing(column, missing, notes)
    texts = chosen = pc.if_else(missing, None, column.texts)
    if known or np.count_nonzero(~missing) <= max(MOST_CATEGORIES, column.rows(~missing) // 2):
        earlier = pa.array(known, texts.type)
        ranked = pa.concat_arrays([earlier, texts.take(np.argsort(-column.counts, kind="stable"))])
        alike = ranked.take(pc.index_in(_folded(texts), _folded(ranked)))
        chosen = pc.if_else(pc.is_in(texts, earlier), texts, alike)
    if (merged := pc.not_equal(chosen, texts).fill_null(False).to_numpy(False)).any():
        notes.add(
            f'"{column.name}": merged spellings that differ only in letter case, width, '
            f"spaces or a final full stop: {shown(column.listed(merged))} into "
            f"{shown(chosen.filter(merged).unique())}{', as in the first table' * bool(known)}."
        )
    return pd.Series(chosen.take(column.codes), dtype="str")


def _folded(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_lower(pc.utf8_normalize(narrowed(texts), "NFC"))
    texts = pc.replace_substring_regex(texts, r"[\s\pZ]+", " ")
    if not pc.any(pc.ends_with(texts, ".")).as_py():  # a class of all letters is slow to compile
        return texts
    return pc.replace_substring_regex(texts, r"(\pL)\.$", r"\1")


def as_categories(texts: pd.Series) -> pd.Series:
    """The texts as categories. Codes keep their spelling, and go 1, 2, 10, not 1, 10, 2."""
    labels = pd.Series(texts.dropna().unique(), dtype="str").sort_values()
    if labels.str.fullmatch(r"-?[0-9]+(\.[0-9]+)?").all():
        labels = labels.sort_values(key=lambda codes: codes.astype(float), kind="stable")
    return texts.astype(pd.CategoricalDtype(pd.Index(labels)))


def labelled_column(
    column: Spellings, stored: StoredColumn, missing: np.ndarray, insist: bool, notes: Notes
) -> pd.Series | None:
    """Categories in the order of their codes, or None for a quantity with some labelled values."""
    texts, labels = column.texts.to_pylist(), stored.labels
    present = {text for text, blank in zip(texts, missing, strict=True) if not blank}
    codes = [code for code in labels if code in present]
    bare = sorted(present - set(labels))
    values = pd.to_numeric(pd.Series(codes + bare, codes + bare), errors="coerce")
    is_quantity = len(bare) > (0 if stored.is_scale else len(codes)) and values.notna().all()
    if is_quantity and not insist:
        if codes:
            notes.add(
                f'"{column.name}" is kept as numbers, since only some of its values have labels: '
                f"{shown(f'{code} = {labels[code]}' for code in codes)}."
            )
            within = values[codes].between(values[bare].min() - 1, values[bare].max() + 1)
            notes.odd_codes[column.name] = values[codes][~within].tolist()
        return None
    order = values.sort_values().index if bare and values.notna().all() else values.index
    uses = Counter(labels.get(code) or code for code in order)
    names = {code: labels.get(code) or code for code in order}
    names = {code: f"{name} ({code})" if uses[name] > 1 else name for code, name in names.items()}
    kind = pd.CategoricalDtype(pd.Index(names.values(), dtype="str"), ordered=True)
    return pd.Series(pd.Categorical([names.get(text) for text in texts], dtype=kind)[column.codes])
