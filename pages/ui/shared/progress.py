"""A run that has not finished, and follow-up work that takes a while."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import TypeVar

import streamlit as st

from pages.ui.shared import charts, state, text
from shapley_core import plots
from shapley_core.presentation.numbers import duration
from shapley_core.refit.game import Resources, TakesLong
from shapley_core.refit.pace import wall_seconds
from shapley_core.runs.run import Run, State
from shapley_core.support.words import counted

Answer = TypeVar("Answer")

MOST_SECONDS_UNASKED = 6  # of one core


@st.fragment(run_every=0.4)
def show_progress(run: Run) -> None:
    """Shows the run's progress, on a timer.

    Never switch pages from a script that this timer started, or while it can still tick.
    Each tick names the page that the browser last saw. One that is under way during a switch
    either undoes the switch or blanks the new page. A late tick for the same page is harmless.
    """
    if not run.is_active:
        st.rerun()
    done = run.pace.done if run.pace else 0.0
    preview = run.preview if done < 1 else None
    st.progress(done, status(run))
    with st.container(horizontal=True):
        st.button("Cancel", on_click=state.queue().stop, args=(run,), disabled=run.stopping)
        if preview and run.estimate:
            keep = partial(state.queue().stop, run, keep=True)
            st.button("Stop and keep this estimate", on_click=keep)
    if preview:
        rows = counted(len(preview.request.table), "row")
        rough = f"A rough first look, from a small model of {rows}. The run on all rows goes on."
        st.caption("A first estimate, while the run goes on." if run.estimate else rough)
        figures = plots.waterfall(preview, 0, max_display=8), plots.bar(preview, max_display=8)
        for figure, name in zip(figures, ("row", "estimate"), strict=True):
            if not run.estimate:
                figure.update_layout(title_subtitle_text="a rough estimate, which will change")
            charts.draw(figure, f"first-{name}")


def status(run: Run) -> str:
    if run.stopping:
        return "Stopping…"
    if run.state is State.QUEUED:
        return _waiting(state.queue().runs_ahead(run))
    if not run.pace:
        return "Getting ready. The first start compiles the models, which takes a few seconds."
    if run.pace.done == 1:
        return "Finishing…"
    return f"{int(100 * run.pace.done)}% done · {duration(run.pace.seconds_left())} left"


def show_ending(run: Run) -> None:
    """Says why a run stopped without a result, and offers to resume it."""
    if run.state is State.FAILED:
        text.fail(run.error)
    else:
        text.inform("The run was cancelled. Resuming reuses any models that it had finished.")
    label = "Try again" if run.state is State.FAILED else "Resume"
    earlier = st.session_state.get(f"before-{run.token}")
    with st.container(horizontal=True):
        if st.button(label, type="primary"):
            state.queue().resume(run)
            st.rerun()
        if earlier and st.button("Back to the earlier result"):
            state.open_run(earlier, same_rows=True)
            st.rerun()


def run_quick(work: Callable[[], Answer]) -> Answer:
    """Runs a follow-up that trains a model or two, without waiting behind a run."""
    place = st.empty()
    with state.queue().turn(lambda ahead: place.progress(0.0, _waiting(ahead)), quick=True):
        answer = work()
    place.empty()
    return answer


def run_or_ask(purpose: str, work: Callable[[Resources], Answer]) -> Answer | None:
    """Does quick work at once, and asks before slow work. None until it is done."""
    place, queue = st.empty(), state.queue()

    def attempt(quick: bool) -> Answer:
        def advance(done: int, total: int) -> None:
            # Drawing is also where Streamlit stops work that nobody is waiting for any more.
            if quick:
                place.empty()
            else:
                place.progress(done / total, f"{done:,} of {total:,} models")

        most = MOST_SECONDS_UNASKED if quick else inf
        with queue.turn(lambda ahead: place.progress(0.0, _waiting(ahead)), quick=quick):
            answer = work(Resources(cache=queue.cache, progress=advance, max_seconds=most))
        place.empty()
        return answer

    try:
        return attempt(quick=True)
    except TakesLong as slow:
        if not place.button(f"{purpose} ({duration(wall_seconds(slow.seconds))})", key=purpose):
            return None
    return attempt(quick=False)


def _waiting(ahead: int) -> str:
    return f"Waiting in the queue, behind {counted(ahead, 'other job')}."
