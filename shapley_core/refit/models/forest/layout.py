"""The arrays that the compiled forest works on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any  # one element of a structured array

BLANK = 255  # the bin of a missing value
COUNT_SHIFT = 32  # a tally packs distinct rows above this bit and their bootstrap weight below
WEIGHT_MASK = (1 << COUNT_SHIFT) - 1
UNSPLITTABLE = -1.0
CACHED_BYTES = 500_000  # a larger array outgrows the processor's cache
AHEAD = 6  # rows are fetched this far ahead, which hides the wait for memory
BLOCK = 32  # columns that are counted in one pass over the rows
PADDING = 4  # spare bins, so that their histograms do not compete for the same cache lines


def record(integers: str, floats: str = "") -> np.dtype[np.void]:
    return np.dtype([(n, "i8") for n in integers.split()] + [(n, "f8") for n in floats.split()])


# Each from/to pair is a range of the array of that name.
NODE = record(
    "bag_from bag_to query_from query_to members_from members_to depth n_candidates serial squares"
)
# A column at a node: where its histogram lies, and its best split.
CANDIDATE = record("column player start stop last_left blank_left", "gain tried")
FORK = record("column threshold blank_left left")


class Tree(NamedTuple):
    """What one tree learns from and predicts."""

    train_bins: Array  # (training rows, columns), for counting a row into many histograms
    train_columns: Array  # the same as (columns, training rows), for dividing rows by one column
    query_columns: Array  # (columns, query rows)
    terms: Array  # (training rows, 4): tally, weighted target, its field, and its weighted square
    bag: Array  # the training rows that the bootstrap drew
    query: Array  # the query rows that this tree may predict
    players: Array  # (columns,)
    max_depth: int
    min_leaf: int
    chance_gains: Array  # (columns, 256): by number of cuts, the gain whose step is halved
    square_unit: float  # of the squares in `terms`
    lowest: float  # the target's range, which a damped prediction may not leave
    highest: float


class Workspace(NamedTuple):
    """Scratch arrays. Those that start with `stack` hold one entry per open node.

    A histogram lists only occupied bins. An entry's fields are the tally, then one target sum
    per output.
    """

    coalitions: Array  # (coalitions, words): players as bits
    members: Array  # coalition numbers, reordered as nodes divide them
    owned: Array  # (words,): the players whose columns the next children may split on
    nodes: Array  # (stack,) of NODE
    bags: Array  # (depths, training rows): each node's rows stay in order, which memory favours
    totals: Array  # (stack, fields)
    values: Array  # (stack, outputs): what a node predicts
    candidates: Array  # (stack, columns) of CANDIDATE
    bins: Array  # (stack, entries)
    sums: Array  # (stack, entries x fields)
    kept: Array  # (columns,): the columns that are being counted
    kept_from: Array  # (columns,): their places among the parent's candidates
    counter: Array  # (BLOCK x padded bins x fields,): dense histograms, all zero between uses
    running: Array  # (fields,)
    forks: Array  # (nodes,) of FORK: the tree's shape, when it is asked for
    fork_weights: Array  # (nodes,)
    fork_values: Array  # (nodes, outputs)
