from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from threadpoolctl import ThreadpoolController

from shapley_core.support.threads import one_thread


def blas_threads():
    return {each["num_threads"] for each in ThreadpoolController().select(user_api="blas").info()}


@pytest.mark.parametrize("api", ["blas", "openmp"])
def test_a_limit_that_outlasts_another_threads_leaves_blas_as_it_was(api):
    before, second = blas_threads(), ExitStack()
    with ThreadPoolExecutor(1) as other:
        with one_thread("blas"):
            other.submit(lambda: second.enter_context(one_thread(api))).result()
            assert blas_threads() <= {1}
        other.submit(second.close).result()
    assert blas_threads() == before
