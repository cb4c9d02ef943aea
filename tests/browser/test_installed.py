"""The package as a user gets it: in a clean environment, away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, Server, Visitor

UV = shutil.which("uv", path=Path(sys.executable).parent) or "uv"
PAGES = ["Importance", "Beeswarm", "Dependence", "Coalitions", "Compare", "Export", "Games"]


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(source, folder):
    run(UV, "venv", "--python", sys.executable, folder / "env")
    run(UV, "pip", "install", "--python", folder / "env" / "bin" / "python", source)
    lend_bytecode(next(folder.glob("env/lib/*/site-packages")))
    return folder / "env" / "bin" / "shapley"


def lend_bytecode(packages):
    """Compiling the libraries would take longer than the test. Python redoes any that is stale."""
    ours = Path(sysconfig.get_path("purelib"))
    for cache in ours.glob("*/**/__pycache__"):
        if (theirs := packages / cache.relative_to(ours)).parent.is_dir():
            shutil.copytree(cache, theirs, dirs_exist_ok=True)


def test_the_wheel_serves_every_page_and_writes_a_report(browser, houses_csv, tmp_path):
    run(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    shapley = install(next(tmp_path.glob("*.whl")), tmp_path)
    with Server(tmp_path / "home", [shapley], cwd=tmp_path) as server:
        visitor = Visitor(browser, server.url).open("beeswarm")  # a deep link, to a cold server
        assert "nothing to show yet" in visitor.text()
        expect(visitor.page.get_by_test_id("stSidebar")).to_have_count(0)
        visitor.go("Data").upload(houses_csv).explain()
        for title in PAGES:
            assert visitor.go(title).text().startswith(title)
            assert "went wrong" not in visitor.text()
        visitor.context.close()
    assert "started on 127.0.0.1" in server.log.read_text()  # so it found its settings
    run(shapley, "explain", houses_csv, "--target", "price", "--out", "r.html", cwd=tmp_path)
    assert "base value" in (tmp_path / "r.html").read_text()
    assert not list((tmp_path / "env").glob("lib/*/site-packages/distributed"))


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")
def test_a_git_url_installs_the_command(houses_csv, tmp_path):
    shapley = install(f"git+{ROOT.as_uri()}", tmp_path)
    flags = ["--target", "price", "--feature", "area", "--model", "smooth"]
    assert len(run(shapley, "explain", houses_csv, *flags, cwd=tmp_path).splitlines()) == 151
