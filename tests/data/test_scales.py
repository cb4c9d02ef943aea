"""Scales and bands are shown in their natural order, and trained on as before."""

import random

import numpy as np
import pandas as pd
import pytest

from shapley_core import explain, plots
from shapley_core.data.columns import Encoder, in_order, levels_of, steps_of
from shapley_core.plots.dots import Colouring

SCALES = """\
Strongly disagree | Disagree | Neutral | Agree | Strongly agree
Disagree strongly | Somewhat disagree | Neither agree nor disagree | Slightly agree | Agree | Don't know
Very dissatisfied | Dissatisfied | Satisfied | Very satisfied | Extremely satisfied | Prefer not to say
Not at all likely | Not very likely | Somewhat likely | Very likely
Not important | Slightly important | Moderately important | Important | Very important
Not at all useful | Slightly useful | Moderately useful | Very useful | Extremely useful
Stimme überhaupt nicht zu | Stimme eher nicht zu | Teils/teils | Stimme eher zu | Stimme voll zu
Pas du tout d’accord | Plutôt pas d’accord | Plutôt d’accord | Tout à fait d’accord
Muy en desacuerdo | En desacuerdo | Ni de acuerdo ni en desacuerdo | De acuerdo | Muy de acuerdo
Nada satisfecho | Poco satisfecho | Bastante satisfecho | Muy satisfecho
very_low | low | medium | high | very_high
Low income | Lower middle income | Upper middle income | High income
LOW | HIGH
niedrig | mittel | hoch
None | Mild | Moderate | Severe
Never | Rarely | Sometimes | Often | Always
Jamais | Rarement | Parfois | Souvent | Toujours
Never | Once a year | Monthly | A few times a week | Daily
Once a year or less | About once a month | A few times a week | Almost every day | Every day
Never | Once a week or less | Once a week | Once a week or more | Every day
Poor | Fair | Good | Very good | Excellent
XS | S | M | L | XL
Less than high school | High school | Some college | Bachelor's degree | Master's degree | PhD
Mon | Tue | Wed | Thur | Fri | Sat | Sun
lunes | martes | miércoles | sábado
Januar | Februar | März | Mai | Oktober | Dezember
jan | mar | apr | aug | dec
Under 18 | 18-29 | 30-44 | 45-64 | 65+ | Unknown
Under $15,000 | $15,000 - $39,999 | $80,000 - $119,999 | $120,000 or more
bis 999 € | 1.000 bis 2.499 € | 2.500 bis 10.000 € | über 10.000 €
moins de 5 000 | de 5 000 à 20 000 | 20 000 et plus
<$50k | $50-100k | $500k-$1M | >$1M
Less than a month | 1-6 months | 6 months to 1 year | 1-2 years | More than 10 years
Never | Once a month | 2-3 times a month | Once a week | 2-3 times a week | Twice a day
None | 1 | 2 | 3-5 | 6-10 | More than 10
(-inf, -2.5] | (-2.5, 5.0] | (5.0, 10.0] | (10.0, inf]
(1,100] | (100,200] | (1e+03,2e+03]
-10 to -5 | -5 to 0 | 0 to 5 | 10 to 15
1 - Poor | 2 | 3 | 10 - Superb
9歳以下 | 10～19歳 | 100歳以上"""  # noqa: E501, RUF001
NAMES = ["Airport | harbour | Ring", "Item 2 | Item 10", "F | M", "No | Yes", "April | Bob | May"]


def shuffled(line):
    levels = line.split(" | ")
    return levels, pd.Series([*random.Random(0).sample(levels, len(levels)), None], dtype="str")


@pytest.mark.parametrize("line", SCALES.split("\n"))
def test_a_scale_is_listed_and_sorted_in_its_order(line):
    levels, column = shuffled(line)
    assert levels_of(column) == levels_of(column.astype("category")) == levels
    assert column.sort_values(key=in_order).tolist()[:-1] == levels
    assert list(Encoder.of(column).codes) == sorted(levels)


@pytest.mark.parametrize(
    "line", [*NAMES, "M | S", "-2 | -1 | 9 | 10", "High Street | Low Road | Market Square"]
)
def test_names_are_no_scale(line):
    levels, column = shuffled(line)
    assert levels_of(column) == levels
    assert steps_of(column) == []


def test_an_order_that_the_caller_gave_is_kept():
    for levels, ordered in ((["high", "low"], True), (["pear", "fig"], False)):
        assert levels_of(pd.Series(pd.Categorical(levels, levels, ordered))) == levels


def test_a_scale_is_coloured_from_low_to_high():
    colouring = Colouring.of(pd.Series(["high", "low", "medium", "Don't know", None]), 5)
    np.testing.assert_array_equal(colouring.shades, [1, 0, 0.5, np.nan, np.nan])
    assert list(colouring.key.values()) == ["low", "medium", "high", "other"]


def test_figures_follow_the_scale_and_classes_keep_their_places():
    steps = ["low", "medium", "high"]
    table = pd.DataFrame({"x": steps * 8, "y": np.repeat(steps, 8)})
    result = explain(table, "y", task="classification", model="linear")
    assert list(plots.dependence(result, "x").layout.xaxis.ticktext) == steps
    assert list(result.output_names) == sorted(steps)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["str", "category", "boolean", object])
def test_a_category_that_is_blank_in_all_rows_is_drawn_as_missing(dtype):
    assert set(Colouring.of(pd.Series([None] * 3, dtype=dtype), 3).paints) == {"missing"}
