"""Shows users' text as typed, where Streamlit would read Markdown in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from shapley_core import ShapleyError
from shapley_core.support.words import left_to_right

# No more than is needed, since screen readers are given a label with its backslashes.
MARKUP = re.compile(r"[\\`*\[\]<>~$&#|]|(?<![^\W_])_|_(?![^\W_])|^[-+]|(?<=\d)[.)]$|:(?=\S)")
# Links, icons, emoji and arrows are found after backslashes are resolved; only code stops them.
STILL_READ = re.compile(r"://|www\.|\S@\S|:[\w+/-]+:|^(<?--?>|<-|--|[<>~]=)$", re.IGNORECASE)
WORD_JOINER = "\u2060"


def literal(text: object) -> str:
    return " ".join(map(_literal_word, left_to_right(str(text)).split()))


def _literal_word(word: str) -> str:
    if not STILL_READ.search(word):
        return MARKUP.sub(r"\\\g<0>", word)
    fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
    return f"{fence} {word.replace(':material/', f':{WORD_JOINER}material/')} {fence}"


def say(text: str) -> None:
    st.markdown(literal(text))


def caption(text: str) -> None:
    if text:
        st.caption(literal(text))


def warn(text: str) -> None:
    st.warning(literal(text), icon=":material/warning:")


def inform(text: str) -> None:
    st.info(literal(text), icon=":material/info:")


def fail(text: str) -> None:
    st.error(literal(text), icon=":material/error:")


@contextmanager
def errors_shown(*, gently: bool = False) -> Iterator[None]:
    """Shows an error in place and goes on. `gently` is for a view that merely does not apply."""
    try:
        yield
    except ShapleyError as error:
        (inform if gently else fail)(str(error))
