import os
import subprocess
import sys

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
