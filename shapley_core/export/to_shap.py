"""A result in the shape that the shap library's plots take."""

from typing import Any

import numpy as np

from shapley_core.data.columns import Encoder
from shapley_core.explanation import Explanation


def to_shap(result: Explanation) -> Any:
    """A `shap.Explanation` of (rows, features). Classes add a last axis, as in shap itself."""
    import shap  # slow to import

    shape = result.values.shape[:2]
    encoded, shown = np.full(shape, np.nan), np.full(shape, "", dtype=object)
    for feature in range(shape[1]):
        if (column := result.column_of(feature)) is not None:
            encoded[:, feature] = Encoder.of(column)(column)
            is_number = column.dtype.kind in "iuf"
            shown[:, feature] = encoded[:, feature] if is_number else list(map(str, column))
    outputs = slice(None) if result.has_classes else 0
    return shap.Explanation(
        values=result.values[..., outputs].copy(),
        base_values=np.tile(result.base_values, (shape[0], 1))[:, outputs],
        data=encoded,
        display_data=shown,
        feature_names=result.feature_names,
        output_names=result.output_names if result.has_classes else None,
    )
