"""Codes that their file gives labels, such as 1 for "Poor" and 4 for "Excellent"."""

from collections import Counter

import numpy as np
import pandas as pd

from shapley_core.reading.cells.spellings import Spellings
from shapley_core.reading.notes import Notes, shown


def labelled_column(
    column: Spellings, labels: dict[str, str], missing: np.ndarray, insist: bool, notes: Notes
) -> pd.Series | None:
    """Categories in the order of their codes, or None for a quantity with a few labelled values."""
    texts = column.texts.to_pylist()
    present = {text for text, blank in zip(texts, missing, strict=True) if not blank}
    codes = [code for code in labels if code in present]
    bare = sorted(present - set(labels))
    values = pd.to_numeric(pd.Series(codes + bare, codes + bare), errors="coerce")
    if len(bare) > len(codes) and not insist and values.notna().all():
        if codes:
            notes.add(
                f'"{column.name}" is kept as numbers, since few of its values have labels: '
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
