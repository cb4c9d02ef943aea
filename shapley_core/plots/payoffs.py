"""What each player of a game gets."""

import plotly.graph_objects as go

from shapley_core.plots import theme
from shapley_core.plots.ranked_bars import ranked_bars
from shapley_core.presentation import numbers
from shapley_core.theory.table_game import TableGame, shapley_values


def payoffs(game: TableGame) -> go.Figure:
    """Each player's Shapley value.

    Parameters
    ----------
    game : a TableGame.

    Examples
    --------
    >>> plots.payoffs(TableGame("AB", len)).data[0].x
    (1.0, 1.0)
    """
    values = shapley_values(game).to_numpy()
    return ranked_bars(
        "Each player's payoff",
        f"exact, from all {len(game.worth):,} coalitions",
        "Shapley value",
        names=game.players,
        lengths=values,
        texts=[numbers.plain(value) for value in values],
        colours=theme.ACCENT,
    )
