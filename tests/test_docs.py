import re
import shlex
import sys
from pathlib import Path

import pytest

from shapley_core import cli
from tests.support import houses

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(doc, language):
    return re.findall(rf"```{language}\n(.*?)```", doc.read_text(), re.DOTALL)


@pytest.fixture
def beside_a_table(tmp_path, monkeypatch):
    table = houses().assign(rooms=lambda t: t["area"] // 30)
    table[["price", "area", "rooms", "district", "built"]].to_csv(
        tmp_path / "houses.csv", index=False
    )
    monkeypatch.chdir(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("doc", [d for d in DOCS if blocks(d, "python")], ids=lambda d: d.name)
def test_python_examples_run(doc, capsys, beside_a_table):
    exec("\n".join(blocks(doc, "python")), {})
    assert capsys.readouterr().out


@pytest.mark.slow
def test_command_examples_run(monkeypatch, tmp_path, beside_a_table):
    lines = [
        line for block in blocks(ROOT / "docs" / "api.md", "sh") for line in block.splitlines()
    ]
    commands = [shlex.split(line, comments=True) for line in lines if "--out" in line]
    assert commands
    for command in commands:
        monkeypatch.setattr(sys, "argv", command)
        cli.main()
        assert (tmp_path / command[-1]).stat().st_size


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", doc.read_text()):
        target = doc.parent / path if path else doc
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
