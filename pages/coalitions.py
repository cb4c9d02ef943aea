"""Where one bar of the waterfall comes from."""

from dataclasses import replace

import streamlit as st

from pages.ui.games import game_state
from pages.ui.shared import derivation, progress, results, shell, state, text
from shapley_core import followups
from shapley_core.explanation import Explanation
from shapley_core.followups.rows import can_list_all, drift_of
from shapley_core.games.description import TYPED, Description
from shapley_core.games.sheet import MOST_TYPED_PLAYERS, sheet_of
from shapley_core.presentation import coalitions, findings
from shapley_core.presentation.units import Units
from shapley_core.refit.game import Resources
from shapley_core.theory.contributions import Contributions
from shapley_core.theory.table_game import TableGame


def show() -> None:
    saved = results.finished_run("Coalitions", row=True, feature=True)
    if result := results.by_todays_models(saved):
        show_derivation(result)


def show_derivation(result: Explanation) -> None:
    row, output, feature = state.row(result), state.output(result), state.feature(result)
    name, units = result.feature_names[feature], Units.of(result, output)

    def ask(resources: Resources) -> tuple[Contributions, TableGame | None]:
        terms = followups.contributions(result, row, name, output, resources=resources)
        if not can_list_all(result, name) or name not in result.request.settings.players:
            return terms, None
        return terms, followups.row_game(result, row, output, feature=name, resources=resources)

    with text.errors_shown(gently=True):
        answer = progress.run_or_ask("Train the models that this needs", ask)
        if answer is None:
            return
        terms, game = answer
        is_later = result.lineup.stage_of(feature) > 0
        drift = 0 if is_later else drift_of(result, row, output)
        reading = coalitions.of_contributions(result, row, output, terms, drift)
        if name not in result.request.settings.players:
            text.inform(f"{reading} Choose another feature to see its coalitions.")
            return
        text.say(f"{coalitions.introduction(result, row, feature)} {reading}")
        players = list(map(result.request.shown, terms.players))
        before, after = units.addable(terms.before), units.addable(terms.after)
        shown = replace(terms, players=players, before=before, after=after)
        game = game and TableGame(players, units.addable(game.worth))
        if units.of_working:
            text.caption(units.of_working)
        empty = "controls" if result.lineup.has_controls else None
        if is_later:
            empty = "earlier stages"
            st.caption("These are the coalitions of its stage. Each also has all earlier stages.")
        derivation.draw_coalitions(shown, game, empty)
        st.markdown(f"**{text.literal(coalitions.of_sum(result, row, output, terms))}**")
        derivation.show_terms(shown, empty)
        if game and game.n_players <= MOST_TYPED_PLAYERS and st.button("Open this row as a game"):
            described = Description(coalitions.of_game(units), TYPED, sheet_of(game))
            game_state.add(findings.row_name(result, row), described)
            st.switch_page(shell.page_named("games"))


shell.serve(show)
