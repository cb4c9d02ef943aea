"""Ratings on one scale: how much each item matters, against how it is rated."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from shapley_core.data.ratings import FEWEST_ITEMS, Ratings, ratings_in
from shapley_core.explanation import Explanation
from shapley_core.presentation import numbers
from shapley_core.presentation.observed import Observed
from shapley_core.presentation.ranking import Ranking
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted, in_sentence, listed

MOST_NAMED = 3
MANY_ALIKE = 0.05  # of the people, from which their answers blur the items


@dataclass(frozen=True)
class Item:
    feature: str
    name: str  # as it is shown
    place: int  # in the ranking, from 1
    share: float
    rating: float  # the mean, turned round if the item is reversed
    count: int  # of answers
    is_real: bool
    is_reversed: bool  # it is worded the other way round: a high rating goes with the others' low


@dataclass(frozen=True, eq=False)
class Priorities:
    scale: Ratings
    items: list[Item]  # from the most important down
    ranking: Ranking
    n_people: int  # who rated enough of the items to tell
    n_alike: int  # who gave one answer throughout

    @classmethod
    def of(cls, result: Explanation, output: int) -> Self | None:
        """None unless at least half of the features are ratings on one scale."""
        players, ranking = result.request.settings.players, Ranking.of(result, output)
        features = {players[f][0]: f for f in ranking.shares if len(players.get(f, ())) == 1}
        scale = None if result.gap else ratings_in(result.request.table[list(features)])
        if not scale or 2 * len(scale.columns) < len(players):
            return None
        answers, names = scale.of(result.data), [features[column] for column in scale.columns]
        given = ~np.isnan(answers)
        weights = given * (1 if result.weights is None else result.weights[:, None])
        if not weights.any(axis=0).all():
            return None
        means = (weights * np.nan_to_num(answers)).sum(axis=0) / weights.sum(axis=0)
        is_real = np.isin(names, ranking.drivers)
        turned = _reversed(Observed.of(result, output), names, answers - means, is_real)
        means = np.where(turned, scale.low + scale.high - means, means)
        places = ranking.drivers + [name for name in ranking.shares if name not in ranking.drivers]
        items = [
            Item(
                name,
                result.request.shown(name),
                places.index(name) + 1,
                ranking.shares[name],
                float(means[at]),
                int(given[:, at].sum()),
                bool(is_real[at]),
                bool(turned[at]),
            )
            for at, name in enumerate(names)
        ]
        enough = answers[given.sum(axis=1) >= max(FEWEST_ITEMS, len(names) / 2)]
        alike = np.fmax.reduce(enough, axis=1) == np.fmin.reduce(enough, axis=1)
        items.sort(key=lambda item: item.place)
        return cls(scale, items, ranking, len(enough), int(alike.sum()))

    @cached_property
    def middle(self) -> tuple[float, float]:
        """The average item's rating and share, which part the chart into four."""
        rating, share = np.mean([(item.rating, item.share) for item in self.items], axis=0)
        return float(rating), float(share)

    @cached_property
    def first(self) -> list[Item]:
        """The items to fix first, by their share times the room left on the scale."""
        rating, share = self.middle
        found = [i for i in self.items if i.is_real and i.share >= share and i.rating < rating]
        return sorted(found, key=lambda item: -item.share * (self.scale.high - item.rating))

    def advice(self, item: Item) -> str:
        if not item.is_real:
            return self.ranking.idle
        if item.share >= self.middle[1]:
            return "fix first" if item in self.first else "keep it up"
        return "fix later" if item.rating < self.middle[0] else "fine as it is"

    @property
    def axis(self) -> str:
        scale = self.scale
        if scale.steps:
            return f"mean rating (1 = {scale.steps[0]}, {scale.high} = {scale.steps[-1]})"
        return f"mean rating ({numbers.plain(scale.low)} to {scale.high})"

    @property
    def headline(self) -> str:
        if not self.first:
            return "No item both matters more and is rated lower than the average"
        names = [in_sentence(item.name, 60) for item in self.first[:MOST_NAMED]]
        return f"Fix first: {listed(names)}"

    def written(self, item: Item) -> str:
        share = self.ranking.written([item.feature])
        rating = numbers.rounded(item.rating, 2)
        return f"rated {rating}{' (turned round)' * item.is_reversed}, share {share}"

    @property
    def reason(self) -> str:
        """Why those come first, and what that takes for granted."""
        best = f'"{self.scale.steps[-1]}"' if self.scale.steps else self.scale.high
        average = numbers.rounded(self.middle[0], 2)
        rule = (
            "An item comes first if it matters more than the average one, and is rated below the "
            f"average of {average}. That takes {best} to be the best answer"
        )
        turned = [in_sentence(item.name, 60) for item in self.items if item.is_reversed]
        if not turned:
            return f"{rule}."
        verb = "runs" if len(turned) == 1 else "run"
        return f"{rule}, except for {listed(turned)}, which {verb} against the other items."

    @property
    def of_others(self) -> str:
        """What grey means, and where the rest of the shares went."""
        rated = [item.feature for item in self.items]
        others = [name for name in self.ranking.shares if name not in rated]
        grey = f"Grey items are {self.ranking.idle}." * any(not i.is_real for i in self.items)
        rest = f" Columns other than ratings have the remaining {self.ranking.written(others)}."
        return (grey + rest * bool(others)).strip()

    @property
    def of_alike(self) -> str:
        if not self.n_alike:
            return "Nobody gave one answer throughout."
        part = self.n_alike / self.n_people
        people = f"{self.n_alike:,} of {counted(self.n_people, 'person', 'people')}"
        blur = " That makes the items look more alike than they may be." * (part >= MANY_ALIKE)
        return f"{people} ({numbers.percent(part)}) gave one answer throughout.{blur}"


def _reversed(observed: Observed, names: list[str], centred: Floats, is_real: np.ndarray) -> Floats:
    """The real items whose effect runs against that of most."""
    result = observed.result
    effects = result.values[:, list(map(result.feature_names.index, names)), observed.output]
    signs = np.sign(observed.weights @ (np.nan_to_num(centred) * effects)) * is_real
    return signs * np.sign(signs.sum()) < 0
