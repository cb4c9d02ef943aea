"""What every page of results starts with: the run, its score, and the shared choices."""

from collections.abc import Sequence
from functools import partial
from typing import NoReturn

import streamlit as st

from pages.ui.shared import browser, drafts, progress, state, text
from pages.ui.shared.shell import page_named
from pages.ui.shared.widgets import showing
from shapley_core.explanation import NO_MODEL, SCORE, Explanation
from shapley_core.followups.assessment import verdicts
from shapley_core.followups.replay import is_outdated, remembered, up_to_date
from shapley_core.presentation.model_quality import headline, of_range
from shapley_core.presentation.run import how_held_out
from shapley_core.presentation.units import target_name
from shapley_core.presentation.warnings import OUTDATED
from shapley_core.refit.plan import refined
from shapley_core.request import Notice, Remedy, Request
from shapley_core.runs.draft import Draft
from shapley_core.runs.run import Run

_headline = remembered(headline)


def finished_run(title: str, *, row: bool = False, feature: bool = False) -> Explanation:
    """The result under its page's heading; without one, guidance, and the page stops here."""
    run = state.current_run()
    if not (run and run.result):
        _stop_without_result(title, run)
    _heading(title, run.result, run.first, row, feature)
    for warning in run.result.score_warnings:
        text.warn(warning)
    return run.result


def by_todays_models(result: Explanation) -> Explanation | None:
    """The result, made again if the models have changed since. None if there is none yet."""
    if result.is_fitted:
        text.inform(NO_MODEL)
        return None
    if not is_outdated(result):
        return result
    text.inform(OUTDATED)
    work = "Explain the rows with today's models"
    return progress.run_or_ask(work, lambda r: up_to_date(result, resources=r))


def find_verdicts(result: Explanation) -> None:
    with st.spinner("Telling real features from noise…"):
        progress.run_quick(lambda: verdicts(result))


def _stop_without_result(title: str, run: Run | None) -> NoReturn:
    if run and run.is_active:
        st.header(text.literal(f"Explaining {run.request.settings.target}"), anchor=False)
        st.caption("You can leave this page or refresh it. The run goes on.")
        with st.container(width=760):
            progress.show_progress(run)
        st.stop()
    st.header(title, anchor=False)
    if run:
        progress.show_ending(run)
    elif state.token():
        text.inform(state.why_no_run())
    else:
        text.inform(
            "There is nothing to show yet. Choose a table or an example, and press Explain."
        )
    st.page_link(page_named("data"), label="Go to Data")
    st.stop()


def start(request: Request, *, same_rows: bool = False) -> None:
    """Starts a run that follows from the open one, and shows it on this page."""
    earlier, first = state.current_run(), None
    if earlier and request.rows is not None:
        first = earlier.token if earlier.request.rows is None else earlier.first
    _open_new_run(state.queue().submit(request, first), same_rows=same_rows)


def _open_new_run(run: Run, *, same_rows: bool = False) -> None:
    earlier = state.current_run()
    if earlier and earlier.result:  # to go back to, should this one be cancelled
        st.session_state[f"before-{run.token}"] = earlier.token
    browser.remember_run(run.token)
    if earlier and earlier.result and run.first and not same_rows:
        state.open_other_rows(run.token, state.output(earlier.result))
    else:
        state.open_run(run.token, same_rows=same_rows)
    st.rerun()


def explore(token: str) -> NoReturn:
    """Opens the run on Explore, which shows progress too, so no page switch follows its end."""
    state.open_run(token)
    st.switch_page(page_named("explore"))


def other_warnings(result: Explanation) -> list[Notice]:
    """The warnings that the heading does not already give."""
    return [notice for notice in result.notices if notice.kind != SCORE]


def show_warnings(result: Explanation) -> None:
    """Shows the first warning, and the others behind a button."""
    warnings = other_warnings(result)
    for warning in warnings[:1]:
        warn(result, warning)
    if rest := warnings[1:]:
        with st.popover(f"{len(rest)} more to know", type="tertiary", icon=":material/warning:"):
            for warning in rest:
                warn(result, warning)


def warn(result: Explanation, notice: Notice) -> None:
    """Shows a warning, with any remedies as buttons that start a new run."""
    if not (notice.remedies and (run := state.current_run())):
        text.warn(notice.text)
        return
    draft = drafts.on_server().reopen(browser.owner(), run)
    if not draft.can_take(notice):
        text.warn(
            f"{notice.text} This run did not keep that column. Upload the file again on Data to "
            "mend it."
        )
        return
    number = result.notices.index(notice)
    with st.container(horizontal=True, vertical_alignment="center", key=f"remedy-{number}"):
        text.warn(notice.text)
        for remedy in notice.remedies:
            if st.button(
                text.literal(remedy.label),
                key=f"mend-{number}-{remedy.label}",
                help="Starts a new run. This one is kept.",
                icon=":material/auto_fix_high:",
                wrap=True,
            ):
                with text.errors_shown():
                    _apply_remedy(run, draft.with_choices(draft.choices), remedy)


def _apply_remedy(run: Run, draft: Draft, remedy: Remedy) -> None:
    mended = draft.mended(run, remedy, state.queue())
    if draft.content is not None:  # so that Data shows the remedy too
        drafts.begin(draft)
        drafts.renew(draft)
    if run.request.rows is not None:
        st.toast("The new run explains the first file's own rows.")
    _open_new_run(mended)


def _heading(title: str, result: Explanation, first: str | None, row: bool, feature: bool) -> None:
    settings, source = result.request.settings, result.request.source.name
    if other := result.request.rows_source:
        source = f"{other.name}, trained on {source}"
    measure, value = _headline(result, state.output(result))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with st.container(gap=None, key="heading"):
            st.header(title, anchor=False)
            about = text.literal(f"{source} · {settings.model} model of")
            if "`" not in about:  # in a code span, a name's "]" would end the colour early
                about = f":gray[{about}]"
            about += f" {text.literal(target_name(result))}"
            if result.is_fitted and not result.has_score:
                st.markdown(about)
            else:
                st.markdown(
                    f"{about} :gray[· {text.literal(measure)}] **{value}**",
                    help=f"{of_range(measure)} Summary says more.",
                )
            text.caption(how_held_out(result))
        if first:
            st.button(
                "Back to the first run",
                on_click=state.return_to_first,
                args=(first, state.output(result)),
                icon=":material/arrow_back:",
                type="tertiary",
            )
        if feature:
            order = result.ranking(state.output(result))
            _choose("Feature", "feature", result.shown_names, state.feature(result), 250, order)
        if row:
            _choose_row(result)
        if result.has_classes:
            _choose("Class", "class", result.output_names, state.output(result), 170)
        if better := refined(result.request, result.plan):
            _offer_refining(better)


def _choose(
    label: str, kind: str, names: list[str], current: int, width: int, order: Sequence[int] = ()
) -> None:
    chosen = showing(f"{kind}-{state.token()}", current, partial(state.select, kind))
    options = order or range(len(names))
    st.selectbox(label, options, format_func=names.__getitem__, width=width, **chosen)


def _choose_row(result: Explanation) -> None:
    """A box for the row's number, which steps over rows that are not explained."""
    key, current, ids = f"row-{state.token()}", state.row(result), result.row_ids
    if ids.dtype.kind not in "iu" or not (ids.is_unique and ids.is_monotonic_increasing):
        return

    def on_change(wanted: int) -> None:
        is_forward = wanted > ids[current]
        after = ids.searchsorted(wanted, "left" if is_forward else "right")
        state.select("row", after if is_forward else after - 1)

    chosen = showing(key, int(ids[current]), on_change)
    st.number_input("Row", int(ids[0]), int(ids[-1]), width=140, **chosen)


def _offer_refining(better: Request) -> None:
    reason = "These values are estimates. Sample four times as much, to about halve their errors."
    if st.button("Refine", help=reason, icon=":material/target:"):
        start(better, same_rows=True)
