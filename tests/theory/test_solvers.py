from itertools import combinations
from math import factorial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shapley_core import TableGame
from shapley_core.theory import game as contract
from shapley_core.theory import power_set, regression, sampled
from shapley_core.theory.exact import exact_shapley
from shapley_core.theory.pairs import draw_pairs, smallest_budget
from tests.support import by_permutations


class Dividends:
    """A sum of unanimity games. Each one's dividend goes in equal parts to its team."""

    def __init__(self, n_players, orders, rows=1, seed=0):
        random = np.random.default_rng(seed)
        self.n_players, self.shape, self.asked = n_players, (rows, 1), []
        self.teams = np.array([random.permutation(n_players) < order for order in orders])
        self.dividends = random.normal(size=(len(orders), rows, 1))
        parts = self.teams / self.teams.sum(axis=1, keepdims=True)
        self.truth = np.tensordot(parts.T, self.dividends, axes=1)

    def __call__(self, coalitions):
        self.asked.append(len(coalitions))
        complete = ~(self.teams[None] & ~coalitions[:, None]).any(axis=2)
        return 7 + np.tensordot(complete, self.dividends, axes=1)


def estimate(game, budget, seed=0):
    return next(sampled.sampled_shapley(game, [budget], tolerance=0, seed=seed))


@given(st.integers(1, 6), st.integers(0, 1000))
def test_exact_values_are_the_average_over_orderings(n, seed):
    worth = np.random.default_rng(seed).normal(size=2**n)
    expected = by_permutations(range(n), lambda group: worth[sum(1 << p for p in group)])
    np.testing.assert_allclose(exact_shapley(TableGame(range(n), worth)).ravel(), expected)
    np.testing.assert_allclose(power_set.shapley(worth), expected)


def test_exact_solver_streams_blocks_of_a_game_with_high_orders(monkeypatch):
    monkeypatch.setattr(contract, "BLOCK_COALITIONS", 64)
    game = Dividends(10, [1, 2, 3, 4, 5, 7, 10], rows=3)
    np.testing.assert_allclose(exact_shapley(game), game.truth, atol=1e-12)
    assert game.asked == [64] * 16


@pytest.mark.parametrize("n", [2, 5, 14])
def test_summaries_of_the_power_set_follow_their_definitions(n):
    worth = np.random.default_rng(n).normal(size=2**n)
    sizes = np.bitwise_count(np.arange(2**n))
    index = power_set.interactions(worth)
    for first, second in [(0, 1), (0, n - 1), (n - 2, n - 1)]:
        a, b = 1 << first, 1 << second
        expected = sum(
            factorial(s.bit_count()) * factorial(n - s.bit_count() - 2) / factorial(n - 1)
            * (worth[s | a | b] - worth[s | a] - worth[s | b] + worth[s])
            for s in range(2**n)
            if not s & (a | b)
        )  # fmt: skip
        assert [index[first, second], index[second, first]] == pytest.approx([expected] * 2)
    best = [worth[sizes == size].max() for size in range(n + 1)]
    assert worth[power_set.best_of_each_size(worth)].tolist() == best


@pytest.mark.parametrize("n", [3, 6, 7])
def test_a_full_draw_holds_each_pair_once(n):
    halves = draw_pairs(n, 2 ** (n - 1) - 1, seed=1)
    drawn = {tuple(np.flatnonzero(side)) for half in halves for side in (half, ~half)}
    assert drawn == {group for size in range(1, n) for group in combinations(range(n), size)}


def test_a_longer_draw_starts_with_the_shorter_one():
    np.testing.assert_array_equal(draw_pairs(40, 500, 3)[:120], draw_pairs(40, 120, 3))


@pytest.mark.parametrize("n", [2, 5, 8])
def test_a_full_budget_gives_the_exact_values_without_error(n):
    game = Dividends(n, [1, 2, min(n, 3), min(n, 5), n], rows=4)
    found = estimate(game, 2**n)
    np.testing.assert_allclose(found.values, game.truth, atol=1e-10)
    assert not found.errors.any()


@pytest.mark.parametrize("n", [9, 40, 200])
def test_the_smallest_sample_still_adds_up(n):
    game = Dividends(n, [1, 1, 2, 3, 4, 5], rows=5)
    found = estimate(game, smallest_budget(n))
    np.testing.assert_allclose(found.values.sum(axis=0), game.truth.sum(axis=0), atol=1e-10)
    assert np.isfinite(found.errors).all()


@pytest.mark.slow
@pytest.mark.parametrize(("n", "budget"), [(14, 512), (30, 1024), (80, 2048)])
def test_intervals_cover_the_truth_in_games_of_high_order(n, budget):
    game = Dividends(n, [1] * n + [2] * n + [3] * 30 + [4] * 30 + [6] * 10, rows=20)
    estimates = [estimate(game, budget, seed) for seed in range(4)]
    covered = [np.abs(e.values - game.truth) <= 1.96 * e.errors for e in estimates]
    assert 0.9 <= np.mean(covered) <= 0.99


def test_sampling_stops_once_the_error_is_small():
    additive = Dividends(16, [1] * 16)
    found = list(sampled.sampled_shapley(additive, [128, 512, 2048], tolerance=0.02, seed=0))
    assert [each.n_coalitions for each in found] == [128]


def test_a_sample_kept_on_disk_gives_the_same_estimate(monkeypatch):
    game = Dividends(12, [1, 3, 4], rows=6)
    in_memory = estimate(game, 200)
    monkeypatch.setattr(sampled, "IN_MEMORY_CELLS", 10)
    np.testing.assert_array_equal(estimate(game, 200).values, in_memory.values)


def test_a_large_regression_can_be_stopped_part_way(monkeypatch):
    monkeypatch.setattr(regression, "CHUNK_CELLS", 1)
    beats = []

    def stop_at_the_third():
        beats.append(None)
        if len(beats) == 3:
            raise InterruptedError

    game = Dividends(12, [1, 3], rows=6)
    with pytest.raises(InterruptedError):
        next(sampled.sampled_shapley(game, [200], tolerance=0, seed=0, heartbeat=stop_at_the_third))
