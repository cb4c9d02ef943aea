"""Categories: text with its spellings brought together, and codes with their labels."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shapley_core.reading.cells.spellings import Spellings, narrowed
from shapley_core.reading.notes import Notes, shown

# A column with more different texts than this, most of them used once, holds IDs or prose.
MOST_CATEGORIES = 50


def text_column(column: Spellings, missing: np.ndarray, notes: Notes) -> pd.Series:
    texts = pc.if_else(missing, None, column.texts)
    chosen = np.arange(len(texts))
    if np.count_nonzero(~missing) <= max(MOST_CATEGORIES, column.rows(~missing) // 2):
        group_of = _folded(texts).dictionary_encode(null_encoding="encode").indices.to_numpy()
        commonest_first = np.argsort(-column.counts, kind="stable")
        _, leaders = np.unique(group_of[commonest_first], return_index=True)
        chosen = commonest_first[leaders][group_of]
        if (merged := (chosen != np.arange(len(texts))) & ~missing).any():
            notes.add(
                f'"{column.name}": merged spellings that differ only in letter case, width, '
                f"spaces or a final full stop: {shown(column.listed(merged))} into "
                f"{shown(pc.unique(texts.take(chosen[merged])).to_pylist())}."
            )
    return pd.Series(texts.take(chosen[column.codes]), dtype="str")


def respelled(column: Spellings, missing: np.ndarray, known: list[str], notes: Notes) -> pd.Series:
    """Text in the spellings of an earlier table."""
    spellings = pa.array(known, column.texts.type)
    same = pc.index_in(column.texts, spellings)
    alike = pc.index_in(_folded(column.texts), _folded(spellings))
    texts = pc.coalesce(spellings.take(pc.coalesce(same, alike)), column.texts)
    if (changed := pc.not_equal(texts, column.texts).to_numpy(False) & ~missing).any():
        notes.add(
            f'"{column.name}": read {shown(column.listed(changed))} as '
            f"{shown(texts.filter(changed).unique().to_pylist())}, as in the first table."
        )
    return pd.Series(pc.if_else(missing, None, texts).take(column.codes), dtype="str")


def _folded(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_lower(pc.utf8_normalize(narrowed(texts), "NFC"))
    texts = pc.replace_substring_regex(texts, r"[\s\pZ]+", " ")
    if not pc.any(pc.ends_with(texts, ".")).as_py():  # a class of all letters is slow to compile
        return texts
    return pc.replace_substring_regex(texts, r"(\pL)\.$", r"\1")


def as_categories(texts: pd.Series) -> pd.Series:
    """Codes keep their spelling, and are listed as 1, 2, 10 rather than 1, 10, 2."""
    labels = pd.Series(texts.dropna().unique(), dtype="str").sort_values()
    if labels.str.fullmatch(r"-?[0-9]+(\.[0-9]+)?").all():
        labels = labels.sort_values(key=lambda codes: codes.astype(float), kind="stable")
    return texts.astype(pd.CategoricalDtype(pd.Index(labels)))


def labelled_column(
    column: Spellings, missing: np.ndarray, insist: bool, notes: Notes
) -> pd.Series | None:
    """Categories in the order of their codes, or None for a quantity with some labelled values."""
    texts, labels = column.texts.to_pylist(), column.labels
    present = {text for text, blank in zip(texts, missing, strict=True) if not blank}
    codes = [code for code in labels if code in present]
    bare = sorted(present - set(labels))
    values = pd.to_numeric(pd.Series(codes + bare, codes + bare), errors="coerce")
    is_quantity = len(bare) > (0 if column.is_scale else len(codes)) and values.notna().all()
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
    return (
        pd.Series([names.get(text) for text in texts], dtype=kind)
        .take(column.codes)
        .reset_index(drop=True)
    )
