"""Every way in which pandas can hold a column gives the result of the plain way."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from shapley_core import explain, load

NUMBERS = pd.Series(np.random.default_rng(0).integers(0, 60, 40) / 4)
GAPPY = NUMBERS.mask(NUMBERS > 13)
WHOLE = (NUMBERS * 4).astype(int)
WORDS = pd.Series(["pear", "fig", "apple", None] * 10, dtype="str")
TRUTHS = NUMBERS > 7
TIMES = pd.Timestamp("2025-03-29") + pd.to_timedelta(WHOLE, unit="h") * 24
SIZES = WORDS.astype(pd.CategoricalDtype(["pear", "apple", "fig"], ordered=True))


def arrow(column, kind=None):
    values = pa.array(column)
    return pd.Series(pd.arrays.ArrowExtensionArray(values.cast(kind or values.type)))


SAME = {
    "decimal": (arrow(GAPPY, pa.decimal128(9, 2)), GAPPY),
    "decimal objects": (NUMBERS.map(Decimal), NUMBERS),
    "arrow floats": (arrow(GAPPY), GAPPY),
    "arrow integers": (arrow(WHOLE, pa.uint8()), WHOLE),
    "arrow truths": (arrow(TRUTHS), TRUTHS),
    "arrow text": (arrow(WORDS, pa.string()), WORDS),
    "dictionary of text": (arrow(pa.array(WORDS).dictionary_encode()), WORDS),
    "dictionary of numbers": (arrow(pa.array(GAPPY).dictionary_encode()), GAPPY),
    "ordered dictionary": (arrow(SIZES), SIZES),
    "arrow zoned times": (arrow(TIMES.dt.tz_localize("Asia/Tokyo")), TIMES),
    "arrow dates": (arrow(TIMES, pa.date32()), TIMES),
    "arrow durations": (arrow(pd.to_timedelta(NUMBERS, unit="D")), NUMBERS),
    "duration objects": (pd.to_timedelta(NUMBERS, unit="D").astype(object), NUMBERS),
    "periods": (TIMES.dt.to_period("D"), TIMES),
    "period objects": (TIMES.dt.to_period("D").astype(object), TIMES),
    "sparse numbers": (GAPPY.astype("Sparse[float]"), GAPPY),
    "sparse truths": (TRUTHS.astype("Sparse[bool]"), TRUTHS),
    "sparse text": (WORDS.astype(pd.SparseDtype(object)), WORDS),
    "nullable": (GAPPY.astype("Float64"), GAPPY),
    "nullable text": (WORDS.astype("string"), WORDS),
    "half precision": (NUMBERS.astype("float16"), NUMBERS),
    "big-endian": (NUMBERS.astype(">f8"), NUMBERS),
    "intervals": (pd.cut(NUMBERS, 3).astype("interval"), pd.cut(NUMBERS, 3)),
    "complex": (TRUTHS.astype(complex), TRUTHS.astype(complex).astype("str")),
}


@pytest.mark.slow
@pytest.mark.parametrize(("column", "plain"), SAME.values(), ids=SAME)
def test_a_column_is_explained_and_saved_like_its_plain_form(column, plain, tmp_path):
    other = np.sin(np.arange(40))
    for target, feature in [("z", "x"), ("x", "z")][: 1 if plain.dtype.kind == "M" else 2]:
        got, wanted = (
            explain(pd.DataFrame({"x": x, "z": other}), target, [feature], model="linear")
            for x in (column, plain)
        )
        got.save(tmp_path / "run.zip")
        opened = load(tmp_path / "run.zip")
        assert opened.output_names == wanted.output_names
        np.testing.assert_array_equal(opened.values, wanted.values)
        assert opened.data["x"].dropna().tolist() == wanted.data["x"].dropna().tolist()
