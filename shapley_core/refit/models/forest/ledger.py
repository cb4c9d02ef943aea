"""Hands the steps that a walk has found to the rows that pass them.

All rows' credits together are far larger than the processor's cache. So the walk only notes what
it finds, and the notes are then played back to one small block of rows after another.

Here a complex number packs the two sums of `Credits`, so that one instruction adds both. The real
part is the estimate. The imaginary part is the noise: each term times sqrt(1 - probability).
"""

from typing import NamedTuple

import numpy as np

from shapley_core.refit.models.compiled import step
from shapley_core.refit.models.forest.layout import BLANK, Array, Record, Tree, record

# What happens at one place on the stack: its rows are divided by a cut, or credited with several.
NOTE = record("node depth divides cuts_from cuts_to")
# How a split sends a row to a side. The first of its players is its own; the rest were passed over.
CUT = record("column blank_left threshold players_from players_to")
COUNTS = record("notes cuts players")
MOST_NOTES = 4_000
CACHED_BYTES = 500_000  # a larger array outgrows the processor's cache


class Ledger(NamedTuple):
    used: Array  # (1,) of COUNTS: how much of the next four arrays is filled
    notes: Array  # of NOTE
    cuts: Array  # of CUT
    steps: Array  # (outputs, cuts, sides, 2): a step as credited to A, and as debited to B
    players: Array
    rows: Array  # (rows,), reordered within each block as nodes divide them
    ranges: Array  # (blocks, stack, 2): where a node's rows lie among those
    below: Array  # (outputs, rows, depths, 2): the steps, summed from a node downwards
    credits: Array  # (outputs, rows, players + 1); the last place takes what is due to no one


def open_ledger(n_rows: int, n_players: int, n_outputs: int, max_depth: int) -> Ledger:
    below = np.zeros((n_outputs, n_rows, max_depth + 1, 2), complex)
    credits = np.zeros((n_outputs, n_rows, n_players + 1), complex)
    starts = np.arange(0, n_rows, max(CACHED_BYTES * n_rows // max(credits.nbytes, 1), 32))
    ranges = np.zeros((len(starts), 2 * max_depth + 1, 2), np.int64)
    ranges[:, 0] = np.column_stack([starts, np.append(starts, n_rows)[1:]])
    n_cuts = 2 * MOST_NOTES
    return Ledger(
        used=np.zeros(1, COUNTS),
        notes=np.zeros(MOST_NOTES, NOTE),
        cuts=np.zeros(n_cuts, CUT),
        steps=np.zeros((n_outputs, n_cuts, 2, 2), complex),
        players=np.zeros(8 * n_cuts, np.uint32),
        rows=np.arange(n_rows, dtype=np.uint32),
        ranges=ranges,
        below=below,
        credits=credits,
    )


@step
def has_room(ledger: Ledger) -> bool:
    """Whether the most that one visit to a node can note still fits."""
    used, most = ledger.used[0], ledger.credits.shape[2] + 1
    roomy = used.cuts + most <= len(ledger.cuts) and used.players + most <= len(ledger.players)
    return roomy and used.notes + 2 <= len(ledger.notes)


@step
def add_note(ledger: Ledger, node: int, depth: int, divides: int, cuts_from: int) -> None:
    """About the cuts that have been added since `cuts_from`."""
    used = ledger.used[0]
    note = ledger.notes[used.notes]
    note.node, note.depth, note.divides = node, depth, divides
    note.cuts_from, note.cuts_to = cuts_from, used.cuts
    used.notes += 1


@step
def add_cut(ledger: Ledger, column: int, threshold: int, blank_left: bool) -> None:
    used = ledger.used[0]
    cut = ledger.cuts[used.cuts]
    cut.column, cut.threshold, cut.blank_left = column, threshold, blank_left
    cut.players_from = cut.players_to = used.players
    used.cuts += 1


@step
def add_player(ledger: Ledger, player: int) -> None:
    """To the last cut."""
    used = ledger.used[0]
    ledger.players[used.players] = player
    used.players += 1
    ledger.cuts[used.cuts - 1].players_to = used.players


@step
def play_back(tree: Tree, ledger: Ledger) -> None:
    used = ledger.used[0]
    for block in range(len(ledger.ranges)):
        ranges = ledger.ranges[block]
        for number in range(used.notes):
            note = ledger.notes[number]
            start, stop = ranges[note.node, 0], ranges[note.node, 1]
            rows = ledger.rows[start:stop]
            if note.divides:
                cut = ledger.cuts[note.cuts_from]
                bins = tree.query_columns[cut.column]
                middle = start + partition(rows, bins, cut.threshold, cut.blank_left == 1)
                ranges[note.node + 1, 0], ranges[note.node + 1, 1] = start, middle
                ranges[note.node + 2, 0], ranges[note.node + 2, 1] = middle, stop
            elif start < stop:
                credit_rows(tree, ledger, note, rows)
    used.notes = used.cuts = used.players = 0


@step
def partition(rows: Array, bins: Array, threshold: int, blank_left: bool) -> int:
    """Move the rows that go left to the front and count them, without a branch to mispredict."""
    shift = 1 if blank_left else 0  # wraps BLANK round to the first bin
    n_left = 0
    for position in range(len(rows)):
        row = rows[position]
        rows[position], rows[np.uint64(n_left)] = rows[np.uint64(n_left)], row
        n_left += (bins[row] + shift) & BLANK <= threshold + shift
    return n_left


@step
def credit_rows(tree: Tree, ledger: Ledger, note: Record, rows: Array) -> None:
    """Credit a node's cuts to its rows. They go from worst to best; only the first had children."""
    players, depth = ledger.players, np.uint64(note.depth)
    for output in range(len(ledger.credits)):
        steps, below = ledger.steps[output], ledger.below[output]
        for position in range(len(rows)):
            row = rows[position]
            of_row = ledger.credits[output, row]
            here, children = below[row, depth], below[row, depth + np.uint64(1)]
            to_held, to_avoided, gain, debit = here[0], here[1], children[0], children[1]
            children[0] = children[1] = 0
            for at in range(np.uint64(note.cuts_from), np.uint64(note.cuts_to)):
                cut = ledger.cuts[at]
                bin_, shift = tree.query_columns[np.uint64(cut.column), row], cut.blank_left
                side = np.uint64((bin_ + shift) & BLANK > cut.threshold + shift)
                gain += steps[at, side, 0]
                of_row[players[np.uint64(cut.players_from)]] += gain - to_avoided
                to_held += gain
                to_avoided += debit + steps[at, side, 1]
                gain = debit = 0j
                for passed_over in range(cut.players_from + 1, cut.players_to):
                    of_row[players[np.uint64(passed_over)]] -= to_avoided
            here[0], here[1] = to_held, to_avoided
