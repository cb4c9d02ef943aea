import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
CORE = ROOT / "shapley_core"
DOORS = {"data", "export", "followups", "games", "plots", "presentation", "reading", "runs"}


def nodes(folder, kind):
    trees = (ast.parse(file.read_text()) for file in folder.rglob("*.py"))
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def test_pages_enter_the_core_through_its_doors():
    modules = {node.module for node in nodes(ROOT / "pages", ast.ImportFrom)}
    entered = {name.partition(".")[2] for name in modules if name.startswith("shapley_core.")}
    assert entered <= DOORS


def test_the_core_has_few_loose_files():
    assert len([path for path in CORE.iterdir() if path.is_file()]) <= 8


def test_no_two_classes_share_a_name():
    names = [node.name for node in nodes(CORE, ast.ClassDef)]
    assert [name for name in set(names) if names.count(name) > 1] == []
