"""A game's payoffs, their two derivations, and the axioms."""

from math import factorial

import numpy as np
import pandas as pd
import streamlit as st
from pandas.io.formats.style import Styler

from pages.ui.games import game_state
from pages.ui.shared import browser, charts, derivation, text
from pages.ui.shared.widgets import edit_table, show_frame
from shapley_core import check_axioms, plots, shapley_values
from shapley_core.games import sheet
from shapley_core.games.amounts import amounts_in, as_texts, note_on
from shapley_core.support.words import in_full
from shapley_core.theory.axioms import Split, additivity_table, payoffs_of
from shapley_core.theory.contributions import MOST_ORDERED_PLAYERS, Contributions, orderings
from shapley_core.theory.rules import team_bonus
from shapley_core.theory.table_game import TableGame, shapley_fractions

BY_ORDERINGS = (
    r"\varphi_i = \frac{1}{n!} \sum_{\text{orderings}} \big[\, v(B \cup \{i\}) - v(B) \,\big]"
)
BY_SUBSETS = (
    r"\varphi_i = \sum_{S \not\ni i} \frac{|S|!\,(n-|S|-1)!}{n!}"
    r"\big[\, v(S \cup \{i\}) - v(S) \,\big]"
)
AXIOMS = {
    "efficiency": "The shares add up to the whole.",
    "symmetry": "Interchangeable players get the same.",
    "null player": "Who adds nothing gets nothing.",
    "additivity": "Two games as one pay what they pay apart.",
}
VERDICTS = {
    True: ":green-badge[:material/check: holds]",
    False: ":red-badge[:material/close: broken]",
    None: ":gray-badge[no case here]",
}
SPLITS = {"shapley": "Shapley", "equal": "Equal", "proportional": "Proportional", "own": "Your own"}
MOST_PLAYERS_OF_SECOND_GAME = 5


def show_payoffs(game: TableGame) -> None:
    charts.draw(plots.payoffs(game), "payoffs")
    table = pd.DataFrame({"player": game.players, "Shapley value": shapley_values(game).to_numpy()})
    if fractions := shapley_fractions(game):
        table["exactly"] = list(map(str, fractions))
    formats = {"exactly": st.column_config.TextColumn(alignment="right")}
    st.dataframe(_with_amounts_in_full(table), hide_index=True, column_config=formats)


def _with_amounts_in_full(table: pd.DataFrame) -> Styler:
    """The table with its amounts written out, which still sort as numbers."""
    return table.style.format(dict.fromkeys(table.select_dtypes("number"), in_full))


def show_derivations(game: TableGame) -> None:
    player = st.selectbox(
        "Player",
        game.players,
        width=280,
        **game_state.chosen("player", game.players[0], game.players),
    )
    terms, n = Contributions.of(game, player), game.n_players
    left, right = st.container(key="game-formulas").columns(2, gap="medium")
    with left:
        st.subheader("Every ordering", anchor=False)
        st.latex(BY_ORDERINGS)
        st.caption("Players arrive one by one, and B is the coalition before this player.")
        if n > MOST_ORDERED_PLAYERS:
            text.inform(
                f"{n} players have {factorial(n):,} orderings, too many to list. "
                "The subsets give the same value."
            )
        else:
            table = orderings(game, player)
            room = max(browser.width("orderings", 800) - 220, 240)  # what the numbers leave
            narrow = {
                "ordering": st.column_config.TextColumn(width=room * 3 // 5),
                "coalition before": st.column_config.TextColumn(width=room * 2 // 5),
            }
            show_frame(table, column_config=narrow)
            st.markdown(f"Average of {len(table):,} orderings: **{in_full(table['adds'].mean())}**")
    with right:
        st.subheader("Every subset", anchor=False)
        st.latex(BY_SUBSETS)
        st.caption("The weight is the share of orderings in which just S comes before this player.")
        derivation.show_terms(terms)
        st.markdown(f"Sum of {len(terms.sizes):,} products: **{in_full(terms.total)}**")
    if (
        n <= MOST_ORDERED_PLAYERS
        and abs(table["adds"].mean() - terms.total) <= 1e-9 * abs(game.worth).max()
    ):
        st.success(text.literal(f"Both formulas give {player} {in_full(terms.total)}."))
    derivation.draw_coalitions(terms, game)


def show_axioms(game: TableGame, votes: list[float] | None) -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        split = _choose_split(game, votes)
        other = _second_game(game) if isinstance(split, str) else None
    with right:
        for axiom, holds, evidence in check_axioms(game, split, other=other).itertuples():
            with st.container(border=True, gap="xxsmall"):
                st.markdown(f"**{axiom.capitalize()}** {VERDICTS[holds]} :gray[{AXIOMS[axiom]}]")
                text.say(evidence)
    if other and isinstance(split, str):
        with text.errors_shown(gently=True):
            st.dataframe(_with_amounts_in_full(additivity_table(game, other, split)))


def _choose_split(game: TableGame, votes: list[float] | None) -> Split:
    meaning = "Proportional shares follow the votes, or else what each player earns alone."
    name = st.segmented_control(
        "Split to check",
        list(SPLITS),
        format_func=SPLITS.__getitem__,
        required=True,
        help=meaning,
        wrap=True,
        **game_state.chosen("split", "shapley", SPLITS),
    )
    split: Split = "equal" if name == "own" else name
    if name == "proportional" and votes is not None:
        split = dict(zip(game.players, np.divide(votes, sum(votes)), strict=True))
    table = pd.DataFrame({"player": game.players, "amount": payoffs_of(game, split)})
    if name != "own":
        st.dataframe(_with_amounts_in_full(table), hide_index=True)
        return split
    st.caption("Double-click an amount to change it.")
    typed = _typed_column("own split", table.assign(amount=as_texts(table["amount"])))
    text.caption(note_on(typed))
    return dict(zip(game.players, amounts_in(typed), strict=True))


def _second_game(game: TableGame) -> TableGame:
    st.markdown("**A second game, to add to this one**")
    if game.n_players <= MOST_PLAYERS_OF_SECOND_GAME and st.toggle(
        "Type its values", **game_state.chosen("typing", False)
    ):
        start = sheet.sheet_of(team_bonus(game.players, game.players[:1], 6))
        edited = start.assign(value=_typed_column("second game", start))
        return TableGame(game.players, sheet.game_of(sheet.players_of(start), edited).worth)
    team = [name for name in game_state.choice("team", game.players[:2]) if name in game.players]
    bonus = st.number_input(
        "It pays a bonus of", step=1.0, format="%g", width=160, **game_state.chosen("bonus", 6.0)
    )
    team = st.multiselect(
        "to any coalition that holds all of",
        game.players,
        **game_state.showing_choice("team", team),
    )
    return team_bonus(game.players, team, bonus)


def _typed_column(name: str, start: pd.DataFrame) -> pd.Series:
    """The second column of `start`, as the visitor has changed it. The first names its lines."""
    labels, numbers = start.columns
    typed: dict[str, str] = game_state.choice(name, {})
    shown = start.assign(**{numbers: [typed.get(label, cell) for label, cell in start.to_numpy()]})
    key = game_state.key(f"{name}-{hash(start.to_csv())}")  # a new editor when the game changes
    formats = {numbers: st.column_config.TextColumn(alignment="right")}
    edited = edit_table(key, shown, disabled=[labels], column_config=formats).fillna("")
    if typed or not edited.equals(start):
        game_state.choose(name, typed | dict(edited.to_numpy()))
    return edited[numbers]
