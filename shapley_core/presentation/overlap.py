"""Why two sides cannot be compared at the same make-up, or only in part. The reference is first."""

from collections.abc import Mapping, Sequence

from shapley_core.errors import quoted
from shapley_core.presentation.numbers import percent
from shapley_core.support.words import counted

Names = tuple[str, str]

GUESS = "So the split between make-up and the rest is partly a guess."
REMEDY = (
    'Narrow both sides to the rows that they have in common, or leave "{column}" out and count it '
    "as part of what sets them apart."
)


def of_no_overlap(names: Names, column: str, fraction: float) -> str:
    return _refusal(_far(names, column, fraction), column)


def of_no_match(names: Names, column: str, fraction: float) -> str:
    return _refusal(_unmatched(names, column, fraction), column)


def of_far_values(names: Names, fractions: Mapping[str, float]) -> str:
    column, *others = fractions
    also = f" (likewise {quoted(others, 3)})" if others else ""
    return f"The sides overlap poorly: {_far(names, column, fractions[column])}{also}. {GUESS}"


def of_poor_match(names: Names, column: str, fraction: float) -> str:
    return f"The sides overlap poorly: {_unmatched(names, column, fraction)}. {GUESS}"


def of_implied(names: Names, columns: Sequence[str]) -> str:
    has, it = ("has", "it") if len(columns) == 1 else ("have", "them")
    return (
        f'{quoted(columns)} moved, but {has} no bar. In "{names[0]}" the other columns all but fix '
        f"{it}, so no rows show what a change in {it} alone does. Any effect of that move is "
        "counted in what differs at the same make-up."
    )


def of_few_rows(reference: str, count: int, *, could_swap: bool) -> str:
    swap = " The larger side makes the better reference." if could_swap else ""
    return f'"{reference}" has only {counted(count, "row")} to learn these columns from.{swap}'


def of_pooled_levels(column: str, n_levels: int, n_kept: int) -> str:
    return (
        f'Only the {n_kept:,} commonest of the {n_levels:,} values of "{column}" are told apart. A '
        "different mix of the others is counted in what differs at the same make-up."
    )


def of_target(names: Names, *, could_swap: bool) -> str:
    remedy = "Swap the sides, or choose them" if could_swap else "Choose the sides"
    return (
        f'The target itself sets "{names[0]}" apart, so its rows cannot show what the columns '
        f"account for. {remedy} by other columns."
    )


def _refusal(reason: str, column: str) -> str:
    return (
        f"The sides hardly overlap: {reason}. Any split into make-up and the rest would be a "
        f"guess. {REMEDY.format(column=column)}"
    )


def _far(names: Names, column: str, fraction: float) -> str:
    first, second = names
    return f'{percent(fraction)} of "{second}" have a value of "{column}" beyond those of "{first}"'


def _unmatched(names: Names, column: str, fraction: float) -> str:
    return (
        f'{percent(fraction)} of "{names[1]}" have next to no rows like them in "{names[0]}", '
        f'above all because of "{column}"'
    )
