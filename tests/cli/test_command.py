import os
import subprocess
import sys
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from pptx import Presentation

from shapley_core import cli, explain, load
from tests.support import customers, houses

EXPLAIN = ["explain", "houses.csv", "--target", "price"]


@pytest.fixture
def shapley(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    houses().drop(columns="band").to_csv("houses.csv", index=False)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["shapley", *arguments])
        try:
            cli.main()
        except SystemExit as ending:
            return ending.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


def test_values_go_to_standard_output_and_notes_to_standard_error(shapley):
    status, out, err = shapley(*EXPLAIN, "--feature", "area", "--feature", "garden")
    expected = explain(houses(), "price", ["area", "garden"])
    assert status == 0
    np.testing.assert_allclose(
        pd.read_csv(StringIO(out)).filter(like="shapley"), expected.to_frame()
    )
    assert "exact, from all 4 coalitions" in err


def test_overrides_groups_and_new_rows_reach_the_run(shapley):
    houses().assign(area=-200, garden=True)[:3].to_csv("new.csv", index=False)
    flags = [
        "--missing",
        "-200",
        "--rows",
        "new.csv",
        "--group",
        "site=district",
        "--group",
        "site=garden",
    ]
    assert shapley(*EXPLAIN, *flags, "--type", "area=number", "--out", "run.zip")[:2] == (0, "")
    result = load("run.zip")
    assert result.feature_names == ["area", "site", "built", "built: weekday", "built: month"]
    assert result.data["area"].isna().tolist() == [True] * 3


@pytest.mark.slow
def test_a_saved_run_becomes_a_report_a_script_and_images(shapley, tmp_path):
    shapley(*EXPLAIN, "--out", "run.zip")
    outs = [
        word
        for name in ["r.html", "r.xlsx", "r.pptx", "r.py", "w.svg", "w.png"]
        for word in ("--out", name)
    ]
    assert shapley("export", "run.zip", "--chart", "waterfall", "--row", "3", *outs)[0] == 0
    assert "Row 3" in (tmp_path / "w.svg").read_text()
    assert (tmp_path / "w.png").read_bytes().startswith(b"\x89PNG")
    assert "Shortlist" in load_workbook(tmp_path / "r.xlsx").sheetnames
    assert "main drivers" in Presentation(tmp_path / "r.pptx").slides[0].shapes.title.text
    assert "The main drivers" in (tmp_path / "r.html").read_text()
    assert (tmp_path / "r.py").read_text() == load("run.zip").to_python()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "houses.csv", "--target", "prize"], 'Did you mean "price"'),
        (["explain", "absent.csv", "--target", "price"], "Cannot read absent.csv"),
        (["explain", "houses.csv"], "--target"),
        ([*EXPLAIN, "--out", "values.doc"], "must end in"),
        ([*EXPLAIN, "--out", "nowhere/values.csv"], "does not exist"),
        ([*EXPLAIN, "--out", "./houses.csv"], "would overwrite the input"),
        ([*EXPLAIN, "--group", "area=built"], 'group "area" has the name of a column'),
        ([*EXPLAIN, "--type", "area"], "COLUMN=TYPE"),
        (["export", "houses.csv"], "not a run file"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(shapley, arguments, message):
    status, out, err = shapley(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_and_version_import_nothing_heavy(flag):
    code = "import sys; from shapley_core.cli import main; main(); print(sorted(sys.modules))"
    out = subprocess.run([sys.executable, "-c", code, flag], capture_output=True, text=True).stdout
    assert "shapley" in out.splitlines()[0]
    assert not any(f"'{name}'" in out for name in ["numpy", "pandas", "streamlit"])


def test_a_terminal_gets_a_progress_bar(shapley, monkeypatch):
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: True, raising=False)
    assert " models" in shapley(*EXPLAIN)[2]


def test_roles_reach_the_run_and_a_repeated_id_is_held_out_unless_told_otherwise(shapley):
    customers().assign(w=np.arange(80) % 3 + 1, t=np.arange(80) % 4).to_csv("c.csv", index=False)
    start = ["explain", "c.csv", "--target", "spend", "--model", "linear", "--out", "run.zip"]
    assert 'Note: Rows with the same "customer"' in shapley(*start, "--group", "body=height")[2]
    assert "Rows are held out at random" in shapley(*start, "--hold-out-by", "none")[2]
    roles = ["--hold-out-by", "customer", "--time", "t", "--weights", "w", "--control", "age"]
    status, _, err = shapley(*start, *roles, "--group", "body=height")
    assert (status, load("run.zip").feature_names) == (0, ["Controls", "body", "visit"])
    assert 'with an earlier "t", and from none with the same "customer"' in err
    assert "Rows with the same" not in err


@pytest.mark.parametrize("flag", ["--cache", "--no-cache"])
def test_a_stopped_run_is_said_to_be_cached_only_if_it_is(shapley, monkeypatch, flag):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("shapley_core.cli.console.explain", interrupt)
    status, _, err = shapley(*EXPLAIN, flag)
    assert (status, "cached" in err) == (130, flag == "--cache")


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["-u"]])
def test_output_that_is_cut_short_is_an_error(shapley, flags):
    shapley(*EXPLAIN, "--model", "linear", "--out", "run.zip")
    code = (
        "import resource, shapley_core.cli, shapley_core.cli.console; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)); shapley_core.cli.main()"
    )
    with Path("out.csv").open("w") as out:
        command = [sys.executable, "-B", *flags, "-c", code, "export", "run.zip"]
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Cannot write all of the values" in done.stderr


def test_windows_does_not_turn_a_star_into_file_names(shapley, monkeypatch):
    Path("stars.csv").write_text("kind,y\n" + "a,1\n*,2\nb,3\n" * 4)
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    status, _, err = shapley(
        "explain", "stars.csv", "--target", "y", "--model", "linear", "--missing", "*"
    )
    assert status == 0
    assert 'Read "*" as missing' in err
