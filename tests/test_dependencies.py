"""An install stays working: the lock fits the package, and private parts are optional."""

import runpy
import tomllib
import warnings
from pathlib import Path

import numba
import pytest
from packaging.requirements import Requirement

from shapley_core.refit.models import compiled

ROOT = Path(__file__).parents[1]
PLATFORMS = [("linux", "x86_64"), ("win32", "AMD64"), ("darwin", "arm64"), ("darwin", "x86_64")]


def lines_of(name):
    return [line for line in (ROOT / name).read_text().splitlines() if not line.startswith("#")]


@pytest.mark.parametrize(("system", "machine"), PLATFORMS)
def test_the_lock_pins_every_requirement_within_its_bounds(system, machine):
    def applying(lines):
        platform = {"sys_platform": system, "platform_machine": machine}
        return [r for r in map(Requirement, lines) if not r.marker or r.marker.evaluate(platform)]

    pins = {
        r.name: str(r.specifier).removeprefix("==") for r in applying(lines_of("requirements.lock"))
    }
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    for wanted in applying([*lines_of("requirements.txt"), *extras["dev"], *extras["dask"]]):
        assert pins[wanted.name] in wanted.specifier
    assert "/" not in "".join(lines_of("requirements.lock"))


def test_a_numba_without_the_private_option_still_compiles(monkeypatch):
    assert compiled.UNCOUNTED
    owner = next(each for each in numba.core.cpu.CPUTargetOptions.__mro__ if "_nrt" in vars(each))
    monkeypatch.delattr(owner, "_nrt")
    double = runpy.run_path(compiled.__file__)["step"](lambda x: 2 * x)
    assert numba.njit(lambda x: double(x))(21) == 42


def test_a_deprecation_in_our_code_fails_the_test():
    with pytest.raises(DeprecationWarning):
        warnings.warn_explicit("old", DeprecationWarning, "bar.py", 1, "shapley_core.plots.bar")
