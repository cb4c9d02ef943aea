"""The public names, arguments, flags and routes. A change to one needs a line in CHANGELOG.md."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import shapley_core
from pages.ui.shared.shell import PAGES
from shapley_core import Explanation, explain, followups, plots
from shapley_core.cli.commands import shapley
from tests.support import HOUSE_FEATURES, houses

SIGNATURES = """
explain(frame, target, features=None, *, task='auto', model='blend', model_options=None)
explain(*, evaluation='held-out', test_fraction=0.2, rows=None, method='auto', budget=None)
explain(*, tolerance=0.02, seed=0, n_jobs=-1, cache=True, scheduler=None, progress=None)
explain(*, hold_out_by='auto', time=None, weights='auto', controls=None, effort=None)
explain(*, order=None, scale='linear', per=None, blanks='auto', label='auto')
explain_fitted(model, frame, target=None, *, label='auto', background=None, seed=0, progress=None)
load(source)
read_table(source, *, sheet=None, encoding=None, separator=None, header_row=None, decimal=None)
read_table(*, date_order=None, last_year=None, missing=(), types=None, like=None)
TableGame(players, value)
shapley_values(game)
check_axioms(game, split='shapley', *, other=None)
Explanation.to_frame(self, output=None)
Explanation.to_shap(self)
Explanation.to_python(self)
Explanation.save(self, path, *, comparisons=())
Explanation.subset(self, mask)
followups.what_if(result, row, changes)
followups.row_game(result, row, output=None, *, feature=None)
followups.contributions(result, row, feature=None, output=None)
followups.fixed_model_values(result, row=None)
followups.partial_dependence(result, feature=None)
followups.interaction(result, a, b, output=None)
followups.intervals(result)
followups.drivers(result, output=None)
followups.quality(result, output=None)
followups.reasons(result, output=None, count=3, *, order='highest')
followups.actions(result, features, output=None, *, lower=True)
followups.gap(result, a, b, *, names=('A', 'B'))
followups.decompose(result, a=None, b=None, output=None, *, without=(), names=('A', 'B'))
followups.decompose(*, total=False)
followups.subgroups(result, a=None, b=None, output=None, *, without=(), names=('A', 'B'))
followups.drift(result, output=None)
plots.subgroups(frame, feature=None)
plots.drift(frame, feature=None)
plots.decomposition(frame, *, max_display=12)
plots.waterfall(result, row=0, output=None, *, max_display=12)
plots.bar(result, output=None, *, max_display=20)
plots.performance(result, *, max_display=20)
plots.beeswarm(result, output=None, *, row=None, max_display=15)
plots.dependence(result, feature=None, output=None, *, colour=None, row=None, log=False)
plots.comparison(result, fixed, output=None, *, max_display=12)
plots.partial_dependence(curve, fixed, output=None, *, log=False)
plots.by_size(working)
plots.best_subsets(result)
plots.interactions(result)
plots.lattice(game, player)
plots.payoffs(game)
plots.quality(result, output=None)
plots.priorities(result, output=None)
""".strip().splitlines()
NAMES = list(dict.fromkeys(line.partition("(")[0] for line in SIGNATURES))
MEMBERS = """values standard_errors base_values predictions feature_names output_names data exact
n_coalitions n_fitted score performance warnings notes"""
OUTPUT_FLAGS = "--out --chart --row --class"
FLAGS = {
    "export": OUTPUT_FLAGS,
    "explain": f"""{OUTPUT_FLAGS} --target --feature --group --task --model --evaluation --rows
    --test-fraction --method --budget --seed --jobs --cache --no-cache --scheduler --sheet --type
    --encoding --separator --header-row --decimal --date-order --missing --hold-out-by --time
    --last-year --stage --scale --per --weights --control --effort --keep-codes --label""",
}
ROUTES = """data explore importance beeswarm dependence coalitions compare export games summary
segments shortlist"""
SCOPE = {name: getattr(shapley_core, name) for name in shapley_core.__all__}
SCOPE |= {"followups": followups, "plots": plots}


@pytest.fixture(scope="module")
def result():
    return explain(houses(), "price", HOUSE_FEATURES, cache=False)


@pytest.mark.parametrize("line", SIGNATURES)
def test_a_function_takes_what_it_took(line):
    name, _, arguments = line.partition("(")
    released = inspect.signature(eval(f"lambda {arguments[:-1]}: 0")).parameters.values()
    today = inspect.signature(eval(name, SCOPE)).parameters
    for place, old in enumerate(released):
        assert today[old.name].default == old.default
        assert old.kind is old.KEYWORD_ONLY or list(today)[place] == old.name
        assert today[old.name].kind in (old.kind, old.POSITIONAL_OR_KEYWORD)


def test_the_public_names_are_the_pinned_and_documented_ones(result):
    modules = {"": shapley_core, "followups.": followups, "plots.": plots}
    public = {prefix + name for prefix, module in modules.items() for name in module.__all__}
    methods = {name for name in NAMES if name.startswith("Explanation.")}
    assert public == set(NAMES) - methods | {"Explanation", "ShapleyError"}
    manual = Path(__file__).parents[1].joinpath("docs", "api.md").read_text()
    words = {name.rpartition(".")[2] for name in NAMES} | set(MEMBERS.split())
    assert [word for word in words if not re.search(rf"\b{word}\b", manual)] == []
    assert isinstance(result, Explanation)
    assert [name for name in MEMBERS.split() if not hasattr(result, name)] == []


@pytest.mark.parametrize("command", FLAGS)
def test_the_command_has_its_flags(command):
    options = shapley.commands[command].params
    flags = {flag for option in options for flag in option.opts + option.secondary_opts}
    assert {flag for flag in flags if flag.startswith("--")} == set(FLAGS[command].split())


def test_the_pages_keep_their_routes():
    assert set(PAGES) == set(ROUTES.split())


@pytest.mark.parametrize("name", NAMES)
def test_a_docstrings_example_runs(name, result, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.getdoc(eval(name, SCOPE))
    scope = SCOPE | {"houses": houses(), "result": result}
    failed, tried = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, scope, name, None, 0)
    )
    assert tried > failed == 0
