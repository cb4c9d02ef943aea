import stat

import pytest

from shapley_core import ShapleyError, explain, followups, load, read_table
from tests.support import QUICK, houses


@pytest.fixture(scope="module")
def result():
    return explain(houses(), "price", ["area", "district"], model_options=QUICK, cache=False)


def test_a_part_of_a_run_is_never_saved_with_all_the_other_rows(result, tmp_path):
    subset = result.subset(result.data["area"] > 150)
    row = followups.what_if(result, 1, {"area": 99})
    shap = followups.fixed_model_values
    for part in (subset, row, shap(subset), shap(result, 1)):
        with pytest.raises(ShapleyError, match="holds the whole table"):
            part.save(tmp_path / "part.zip")
        part.save(tmp_path / "part.csv")
        assert len(read_table(tmp_path / "part.csv")) == len(part.data)
    assert not (tmp_path / "part.zip").exists()


def test_nothing_is_saved_over_an_input_and_no_run_file_holds_its_path(houses_csv, monkeypatch):
    before = houses_csv.read_bytes()
    monkeypatch.chdir(houses_csv.parent)
    (link := houses_csv.with_name("link.csv")).symlink_to(houses_csv)
    result = explain(read_table("houses.csv"), "price", ["area"], model_options=QUICK)
    for path in ("houses.csv", houses_csv, link):
        with pytest.raises(ShapleyError, match="overwrite the input"):
            result.save(path)
    assert houses_csv.read_bytes() == before
    result.save("run.zip")
    assert load("run.zip").request.source.path is None


def test_a_file_keeps_its_permissions_and_a_link_stays_one(result, tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)
    result.save(link)
    assert link.is_symlink() and len(read_table(private)) == 150
    assert stat.S_IMODE(private.stat().st_mode) == 0o600


def test_follow_ups_use_the_runs_own_cache_or_none(shapley_home, tmp_path):
    for cache in (False, tmp_path / "own"):
        run = explain(houses(), "price", ["area", "district"], model_options=QUICK, cache=cache)
        followups.drivers(run), followups.intervals(run), followups.row_game(run, 0)
        followups.what_if(run, 0, {"area": 50}), followups.partial_dependence(run)
        run.save(tmp_path / "report.html")
        assert not shapley_home.exists()
