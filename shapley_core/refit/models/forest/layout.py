"""The arrays that the compiled forest works on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Record = Any  # one element of a structured array

BLANK, UNSEEN = 255, 254  # the bins of a missing value, and of a level that training lacks
COUNT_SHIFT = 32  # a tally packs distinct rows' counts above this bit, and their weight below
WEIGHT_MASK = (1 << COUNT_SHIFT) - 1
UNSPLITTABLE = -1.0
BLOCK = 32  # columns that are counted before their histograms are divided
SPARE = 3  # places at the counter's start, for counts that are never read
PLACE = 2 * (BLANK + 5)  # in the counter; its spare bins keep columns off each other's cache lines
GROUP = 8  # coalitions whose membership is one byte, and whose predictions are one cache line
GROUPS = 64  # grown at once; more would reuse few more nodes, and outgrow the processor's cache
QUEUE = 64  # additions that wait for their predictions to arrive from memory
OVERRUN = 16  # vectors are read and written this far past the last row or entry
BITS_OF_BYTE = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(float)


def record(integers: str, floats: str = "") -> np.dtype[np.void]:
    return np.dtype([(n, "i8") for n in integers.split()] + [(n, "f8") for n in floats.split()])


NODE = record("n_bag n_query depth may_split n_candidates serial squares")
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
    min_leaf: int  # as a count
    chance_gains: Array  # (columns, 256): by number of cuts, the gain whose step is halved
    square_unit: float  # of the squares in `terms`
    lowest: float  # the target's range, which a damped prediction may not leave
    highest: float


class Workspace(NamedTuple):
    """Scratch arrays. Those that start with `stack` hold one entry per open node.

    The fields of a sum are the tally, then the weighted target of each output. They are stored in
    pairs, which one instruction adds; a field left over stays zero.
    """

    holders: Array  # (players + 1, GROUPS): as bits, the coalitions that hold a player
    members: Array  # (stack, GROUPS): as bits, the coalitions that are still at a node
    allowed: Array  # (players + 1,): whether the next children may split on a player's columns
    nodes: Array  # (stack,) of NODE
    bags: Array  # (stack, training rows): in order, which memory favours
    queries: Array  # (stack, query rows)
    totals: Array  # (stack, pairs x 2)
    values: Array  # (stack, outputs): what a node predicts
    candidates: Array  # (stack, columns) of CANDIDATE
    entries: int  # the most that one node's histograms need
    bins: Array  # (stack x entries,)
    sums: Array  # (pairs, stack x entries x 2)
    kept: Array  # (columns,): the columns that are being counted
    kept_from: Array  # (columns,): their places among the parent's candidates
    counter: Array  # (pairs, SPARE + BLOCK, PLACE): dense histograms, all zero between uses
    queued_at: Array  # (QUEUE,): places among the predictions
    queued: Array  # (QUEUE, GROUP): what is to be added there
    forks: Array  # (nodes,) of FORK: the tree's shape, when it is asked for
    fork_values: Array  # (nodes, outputs)
