import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

KERNEL = """
from shapley_core.refit.models.compiled import awaits_caching, kernel
from steps import answer

@kernel
def run():
    return answer()

print(awaits_caching(run), run())
"""
STEP = """
from shapley_core.refit.models.compiled import step

@step
def answer():
    return {}
"""


def printed(folder, answer, **environment):
    (folder / "steps.py").write_text(STEP.format(answer))
    (folder / "main.py").write_text(KERNEL)
    paths = {"PYTHONPATH": os.pathsep.join(sys.path), "NUMBA_CACHE_DIR": ""}
    command = [sys.executable, "-B", str(folder / "main.py")]
    return subprocess.check_output(command, env=os.environ | paths | environment, text=True).split()


def test_a_kernel_is_cached_until_a_step_in_another_file_changes(tmp_path):
    answers = [printed(tmp_path, answer) for answer in (1, 1, 2)]
    assert answers == [["True", "1"], ["False", "1"], ["True", "2"]]


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    # Files stand where the folders would go, as permissions do not stop an administrator.
    (blocked := tmp_path / "__pycache__").touch()
    assert printed(tmp_path, 3, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["False", "3"]


VECTORS = """
import numpy as np
from shapley_core.refit.models.compiled import kernel
from shapley_core.refit.models.forest.simd import load, store, take, to_floats

@kernel
def run(rows, order, whole, floats):
    store(rows, 0, take(load(rows, 0, 8), load(order, 0, 8)))
    store(floats, 0, to_floats(load(whole, 0, 4)))

rows, order = np.arange(10, 18, dtype=np.uint32), np.array([7, 0, 5, 5, 1, 6, 2, 3], np.uint32)
whole, floats = np.array([-1, 2**53 + 3, -(2**62) - 513, 2**32]), np.zeros(4)
run(rows, order, whole, floats)
assert (rows == 10 + order).all() and (floats == whole.astype(float)).all()
"""


@pytest.mark.parametrize("processor", [{}, {"NUMBA_CPU_NAME": "generic"}])
def test_vectors_agree_with_numpy_with_and_without_the_processors_extensions(tmp_path, processor):
    (tmp_path / "main.py").write_text(VECTORS)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | processor
    subprocess.run([sys.executable, str(tmp_path / "main.py")], env=environment, check=True)
