"""Every coalition, from the empty one to the full one, and one player's steps between them."""

from collections.abc import Iterable
from string import ascii_uppercase
from typing import Any

import numpy as np
import plotly.graph_objects as go

from shapley_core.errors import ShapleyError
from shapley_core.plots import theme
from shapley_core.presentation import numbers
from shapley_core.theory.exact import weight
from shapley_core.theory.table_game import TableGame

MOST_PLAYERS = 5
CHARACTER = 0.56  # the width of an average one, as a fraction of the font's size
BESIDE_BOXES = 24  # pixels between two columns that padding and gaps take


def lattice(game: TableGame, player: Any, *, width: int = 1_000, empty: str = "empty") -> go.Figure:
    """Every coalition, with one player's marginal contributions and their weights highlighted.

    Parameters
    ----------
    game : a TableGame of up to 5 players.
    player : one of them.
    width : in pixels. Where they are too few, names become letters and labels move to hover.
    empty : what the coalition without players is called.

    Examples
    --------
    >>> plots.lattice(followups.row_game(result, 3), "area").layout.title.text
    'Every coalition'
    """
    n, bit = game.n_players, 1 << game.position(player)
    if n > MOST_PLAYERS:
        raise ShapleyError(f"A lattice of more than {MOST_PLAYERS} is unreadable. Use by_size.")
    places, names = _places(n, bit), [str(name) for name in game.players]
    steps = {s: game.worth[s | bit] - game.worth[s] for s in places if not s & bit}
    labels = {
        start: f"{_amount(step, 0, sign=True)} × {weight(start.bit_count(), n)}"
        for start, step in steps.items()
    }
    amounts = [_amount(worth, np.ptp(game.worth)) for worth in game.worth]

    column = (width - 20) / (n + 1)
    room = column - BESIDE_BOXES - _pixels(labels.values(), 11)
    lettered = _pixels([", ".join(names)], 12) > max(room, _pixels(amounts, 12))
    short, between = (list(ascii_uppercase[:n]), " ") if lettered else (names, ", ")
    lettered = short != names
    node_texts = [between.join(short), *amounts]
    labelled = _pixels(node_texts, 12) <= room
    size = int(np.clip((column - 8) / _pixels(node_texts, 1), 7, 12))

    tallest = 2 * max(y for _, y in places.values()) + 1
    figure = theme.new_figure(
        "Every coalition",
        f"highlighted: what {theme.shortened(str(player), 40)} adds"
        + (" × its weight" if labelled else ""),
        int(110 + 62 * max(tallest, 3) + 19 * n * lettered),
        xaxis={"visible": False, "range": [-0.5, n + 0.5], "fixedrange": True},
        yaxis={"visible": False, "range": [-tallest / 2, tallest / 2], "fixedrange": True},
    ).update_layout(margin_b=8 + 19 * n * lettered)
    if lettered:
        longest = min(70, width // 8)
        key = [
            f"<b>{a}</b>  {theme.wrapped(b, longest, 1)}" for a, b in zip(short, names, strict=True)
        ]
        corner = {"xref": "paper", "yref": "paper", "x": 0, "y": 0, "yanchor": "top"}
        figure.add_annotation(text="<br>".join(key), align="left", showarrow=False, **corner)

    others = [1 << p for p in range(n) if 1 << p != bit]
    plain = [(s, s | other) for s in places for other in others if not s & other]
    _add_edges(figure, places, plain, theme.FAINT, 1)
    boxes = []
    for start, step in steps.items():
        colour = theme.by_sign(step)
        _add_edges(figure, places, [(start, start | bit)], colour, 2.5)
        x, y = np.mean([places[start], places[start | bit]], axis=0)
        if labelled:
            boxes.append(_box((x, y), labels[start], colour, size=11, padding=2))
        else:
            mark = {"mode": "markers", "marker_color": colour, "hoverinfo": "text"}
            figure.add_scatter(x=[x], y=[y], hovertext=labels[start], **mark)
    for number, place in places.items():
        members = [theme.literal(name) for p, name in enumerate(short) if number >> p & 1]
        text = f"{between.join(members) or theme.literal(empty)}<br><b>{amounts[number]}</b>"
        colour = theme.ACCENT if number & bit else "#5b6375"
        boxes.append(_box(place, text, colour, size, padding=5 if labelled else 2))
    return figure.update_layout(annotations=[*figure.layout.annotations, *boxes])


def _pixels(texts: Iterable[str], size: int) -> float:
    return CHARACTER * size * max(map(len, texts))


def _places(n: int, bit: int) -> dict[int, tuple[float, float]]:
    """Each coalition's point: a column per size, the player's on top so its edges never cross."""
    places: dict[int, tuple[float, float]] = {}
    for size in range(n + 1):
        column = [number for number in range(2**n) if number.bit_count() == size]
        column.sort(key=lambda number: (not number & bit, number))
        places |= {s: (size, (len(column) - 1) / 2 - at) for at, s in enumerate(column)}
    return places


def _amount(value: float, beside: float, *, sign: bool = False) -> str:
    text = numbers.figure(value, beside=beside)
    text = numbers.plain(value) if len(numbers.plain(value)) < len(text) else text
    return ("+" if sign and value > 0 else "") + text


def _add_edges(
    figure: go.Figure,
    places: dict[int, tuple[float, float]],
    edges: list[tuple[int, int]],
    colour: str,
    width: float,
) -> None:
    points = [point for start, end in edges for point in (places[start], places[end], (None, None))]
    figure.add_scatter(
        x=[x for x, _ in points],
        y=[y for _, y in points],
        mode="lines",
        line={"color": colour, "width": width},
        hoverinfo="skip",
    )


def _box(place: Any, text: str, colour: str, size: int, padding: int) -> dict[str, Any]:
    font = {"color": "white", "size": size}
    look = {"bgcolor": colour, "borderpad": padding, "font": font, "showarrow": False}
    return {"x": place[0], "y": place[1], "text": text, **look}
