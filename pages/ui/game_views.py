"""A game's payoffs, their two derivations, and the axioms."""

from math import factorial

import pandas as pd
import streamlit as st

from pages.ui import charts, text, working
from shapley_core import check_axioms, plots, shapley_values
from shapley_core.games import (
    MOST_ORDERED_PLAYERS,
    Contributions,
    Split,
    TableGame,
    additivity_table,
    orderings,
    shapley_fractions,
    shares_of,
    sheet,
    team_bonus,
)
from shapley_core.presentation import plain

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
MOST_TYPED_TWICE = 5


def show_payoffs(game: TableGame) -> None:
    charts.draw(plots.payoffs(game), "payoffs")
    table = pd.DataFrame({"player": game.players, "Shapley value": shapley_values(game).to_numpy()})
    if fractions := shapley_fractions(game):
        table["exactly"] = list(map(str, fractions))
    formats = {
        "Shapley value": st.column_config.NumberColumn(format="%,.6g"),
        "exactly": st.column_config.TextColumn(alignment="right"),
    }
    st.dataframe(table, hide_index=True, column_config=formats)


def show_derivations(game: TableGame) -> None:
    player = st.selectbox("Player", game.players, width=280)
    terms, n = Contributions.of(game, player), game.n_players
    left, right = st.columns(2, gap="medium")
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
            narrow = {"coalition before": st.column_config.TextColumn(width=110)}
            narrow["ordering"] = st.column_config.TextColumn(width=190)
            st.dataframe(
                table, hide_index=True, height=min(38 + 35 * len(table), 318), column_config=narrow
            )
            st.markdown(f"Average of {len(table):,} orderings: **{plain(table['adds'].mean())}**")
    with right:
        st.subheader("Every subset", anchor=False)
        st.latex(BY_SUBSETS)
        st.caption("The weight is the share of orderings in which just S comes before this player.")
        working.show_terms(terms)
        st.markdown(f"Sum of {len(terms.sizes):,} products: **{plain(terms.total)}**")
    if (
        n <= MOST_ORDERED_PLAYERS
        and abs(table["adds"].mean() - terms.total) <= 1e-9 * abs(game.worth).max()
    ):
        st.success(text.literal(f"Both formulas give {player} {plain(terms.total)}."))
    working.draw_coalitions(terms, game)


def show_axioms(game: TableGame, votes: pd.Series | None) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left:
        split = _choose_split(game, votes)
    with right:
        verdicts = st.container()
        other = _second_game(game) if isinstance(split, str) else None
        with verdicts:
            for axiom, holds, evidence in check_axioms(game, split, other=other).itertuples():
                with st.container(border=True, gap="xxsmall"):
                    st.markdown(
                        f"**{axiom.capitalize()}** {VERDICTS[holds]} :gray[{AXIOMS[axiom]}]"
                    )
                    text.say(evidence)
        if other and isinstance(split, str):
            with text.errors_shown(gently=True):
                st.dataframe(additivity_table(game, other, split))


def _choose_split(game: TableGame, votes: pd.Series | None) -> Split:
    meaning = "Proportional shares follow the votes, or else what each player earns alone."
    name = st.segmented_control(
        "Split to check",
        list(SPLITS),
        default="shapley",
        format_func=SPLITS.__getitem__,
        required=True,
        help=meaning,
        wrap=True,
    )
    split: Split = "equal" if name == "own" else name
    if name == "proportional" and votes is not None:
        split = dict(zip(game.players, votes / votes.sum(), strict=True))
    table = pd.DataFrame({"player": game.players, "amount": shares_of(game, split)})
    if name != "own":
        st.dataframe(table, hide_index=True)
        return split
    st.caption("Double-click an amount to change it.")
    edited = st.data_editor(table, hide_index=True, disabled=["player"])
    return dict(zip(game.players, edited["amount"], strict=True))


def _second_game(game: TableGame) -> TableGame:
    st.markdown("**A second game, to add to this one**")
    if game.n_players <= MOST_TYPED_TWICE and st.toggle("Type its values"):
        start = sheet.sheet_of(team_bonus(game.players, game.players[:1], 6))
        edited = st.data_editor(start, hide_index=True, disabled=["coalition"])
        return TableGame(game.players, sheet.game_of(sheet.players_of(start), edited).worth)
    with st.container(horizontal=True):
        bonus = st.number_input("It pays a bonus of", value=6.0, step=1.0, format="%g", width=160)
        team = st.multiselect("to any coalition that holds all of", game.players, game.players[:2])
    return team_bonus(game.players, team, bonus)
