import json
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapley_core import ShapleyError, explain, followups, limits, load, plots
from shapley_core.export.report import report
from shapley_core.export.run_file import write_run
from shapley_core.followups.assessment import verdicts
from tests.support import HOUSE_FEATURES, QUICK, assert_adds_up, houses, numbers

VERSION_1 = Path(__file__).with_name("version-1.zip")  # never rewrite this file
RUNS = [
    {"frame": houses(), "target": "band", "features": HOUSE_FEATURES, "evaluation": "split"},
    {"frame": numbers(columns=9), "target": "y", "budget": 60, "rows": numbers(4, 9)},
    {"frame": numbers().set_axis(["a", 1, (2, 3)] * 40), "target": "y", "seed": np.int64(4)},
    {
        "frame": houses().astype({"district": "category"}),
        "target": "garden",
        "features": {"g": ["area", "district"]},
    },
]


def with_member(name, content):
    changed = BytesIO()
    with ZipFile(VERSION_1) as old, ZipFile(changed, "w", ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return changed


@pytest.mark.parametrize("arguments", RUNS)
def test_a_saved_run_restores_everything(tmp_path, arguments):
    verdicts(result := explain(**arguments, model_options=QUICK))
    result.save(tmp_path / "run.zip")
    again = load(tmp_path / "run.zip")
    for name in [
        "values",
        "standard_errors",
        "predictions",
        "real",
        "notices",
        "notes",
        "performance",
    ]:
        np.testing.assert_array_equal(getattr(again, name), getattr(result, name))
    pd.testing.assert_frame_equal(*(r.data.reset_index(drop=True) for r in (again, result)))
    assert again.to_python() == result.to_python()
    assert plots.waterfall(again, 2).to_json() == plots.waterfall(result, 2).to_json()
    assert followups.contributions(again, 2).total == followups.contributions(result, 2).total


def test_a_version_1_file_opens_whole():
    result = load(VERSION_1)
    assert result.feature_names == ["area", "place", "built"]
    assert (result.output_names, result.exact, result.n_coalitions) == (
        ["low", "mid", "top"],
        True,
        8,
    )
    assert result.values.shape == (10, 3, 3)
    assert result.performance.sum() == pytest.approx(result.score)
    assert result.data["area"].equals(houses(40)["area"][result.data.index])
    assert_adds_up(result)
    assert len(plots.interactions(result).data[0].z) == 2
    assert followups.contributions(result, 0, "area", "top").total == pytest.approx(
        result.values[0, 0, -1]
    )


def test_a_newer_file_says_so():
    manifest = json.loads(ZipFile(VERSION_1).read("run.json")) | {"version": 5}
    with pytest.raises(ShapleyError, match="format version 5"):
        load(with_member("run.json", json.dumps(manifest)))


@pytest.mark.parametrize("array", [np.array([print], dtype=object), np.zeros(3)])
def test_pickled_or_misshapen_arrays_are_refused(array):
    np.save(content := BytesIO(), array)
    with pytest.raises(ShapleyError, match="damaged"):
        load(with_member("values.npy", content.getvalue()))


def test_a_file_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(ShapleyError, match="unpacks to"):
        load(with_member("values.npy", bytes(2**21)))


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_damage_is_an_error_or_harmless(where, cut):
    content = bytearray(VERSION_1.read_bytes())
    at = int(where * len(content))
    content[at] ^= 0x55
    try:
        result = load(BytesIO(content[:at] if cut else content))
    except ShapleyError:
        return
    np.testing.assert_array_equal(result.values, load(VERSION_1).values)


def test_a_failed_save_leaves_no_partial_file(tmp_path):
    (tmp_path / "run.zip").mkdir()
    with pytest.raises(ShapleyError, match="Cannot write"):
        load(VERSION_1).save(tmp_path / "run.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["run.zip"]


def test_a_huge_manifest_is_refused_unread():
    with pytest.raises(ShapleyError, match="past a run file's limit"):
        load(with_member("run.json", b"[" + b"[]," * 6_000_000 + b"[]]"))


def test_a_run_file_pins_the_models_options_and_plan(tmp_path):
    explain(numbers(columns=9), "y", budget=60, method="sampled").save(tmp_path / "run.zip")
    manifest = json.loads(ZipFile(tmp_path / "run.zip").read("run.json"))
    options = manifest["settings"]["model_options"]
    assert set(options) >= {"n_estimators", "max_depth", "min_samples_leaf", "damping"}
    assert (manifest["version"], manifest["plan"]["method"]) == (4, "sampled")
    script = load(tmp_path / "run.zip").to_python()
    assert all(part in script for part in [repr(options), "budget=60"])


def saved_with(change):
    """A run file of today, after `change` has edited its manifest and its arrays."""
    write_run(explain(numbers(), "y", model="linear"), saved := BytesIO())
    with ZipFile(saved) as old, ZipFile(changed := BytesIO(), "w") as new:
        parts = {name: np.load(old.open(name)) for name in old.namelist() if ".npy" in name}
        parts |= json.loads(old.read("run.json"))
        change(parts)
        for name in old.namelist()[1:]:
            with new.open(name, "w") as member:
                np.save(member, parts.pop(name)) if name in parts else member.write(old.read(name))
        new.writestr("run.json", json.dumps(parts))
    return changed


@pytest.mark.parametrize("blank", [None, np.nan])
@pytest.mark.parametrize("key", ["score", "score_error", "drift", "n_coalitions", "seconds"])
def test_a_blank_where_a_number_belongs_is_damage(key, blank):
    with pytest.raises(ShapleyError, match="damaged"):
        load(
            saved_with(
                lambda parts: (parts if key in parts else parts["plan"]).update({key: blank})
            )
        )


@pytest.mark.parametrize("name", ["base_values", "predictions", "shares"])
def test_a_nan_in_an_array_is_damage(name):
    with pytest.raises(ShapleyError, match="damaged"):
        load(saved_with(lambda parts: parts[f"{name}.npy"].put(0, np.nan)))


@pytest.mark.slow
@pytest.mark.parametrize("long", ["x0", "y", "cell"])
def test_a_very_long_name_or_cell_does_not_swell_the_report(long):
    def size(name):
        table = numbers().assign(kind=[name if long == "cell" else "a", "b"] * 60)
        table = table.rename(columns={long: name})
        return len(report(explain(table, name if long == "y" else "y", model="linear")))

    assert size("w" * 40_000) - size("w") < 40_000 * 40
