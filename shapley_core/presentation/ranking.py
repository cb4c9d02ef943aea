"""The one ranking of a summary: each feature's share of all that moves the predictions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from shapley_core.explanation import Explanation
from shapley_core.presentation import findings, numbers, stages
from shapley_core.request import CONTROLS
from shapley_core.support.arrays import Floats
from shapley_core.support.words import counted, in_sentence, listed

SHARE = "share of what moves the predictions"
NEGLIGIBLE = 1e-6  # of the largest mean effect
MOST_WHOLE = 20  # features, whose shares can do without a decimal


def shares_of(result: Explanation, output: int) -> Floats:
    """Each feature's mean absolute value, as a fraction of their sum."""
    sizes = result.importances[:, output]
    return sizes / (sizes.sum() or 1)


@dataclass(frozen=True)
class Tier:
    """Features that share a line of the ranking."""

    heading: str
    names: list[str]
    shown: list[str]  # their labels, or for the controls those of their columns


@dataclass(frozen=True, eq=False)
class Ranking:
    result: Explanation
    shares: dict[str, float]  # of every feature, from the largest down
    drivers: list[str]
    markers: list[str]  # that only tell when a series moved
    unproven: list[str]

    @classmethod
    def of(cls, result: Explanation, output: int, markers: Sequence[str] = ()) -> Self:
        shares, names, order = (
            shares_of(result, output),
            result.feature_names,
            result.ranking(output),
        )
        is_idle = result.is_noise | (shares <= NEGLIGIBLE * shares.max())
        players = [f for f in order if names[f] in result.request.settings.players]
        return cls(
            result,
            {names[f]: float(shares[f]) for f in order},
            [names[f] for f in players if not is_idle[f]],
            list(markers),
            [names[f] for f in players if is_idle[f] and names[f] not in markers],
        )

    @property
    def decimals(self) -> int:
        """How many decimals a share in percent has."""
        return int(len(self.shares) > MOST_WHOLE)

    @cached_property
    def percents(self) -> dict[str, float]:
        """The shares, rounded so that they add up to 100."""
        shares = 100 * np.array(list(self.shares.values()))
        rounded = numbers.apportioned(shares, shares.sum(), self.decimals)
        return dict(zip(self.shares, rounded.tolist(), strict=True))

    def written(self, names: Iterable[str]) -> str:
        """The share of these features together."""
        return f"{sum(self.percents[name] for name in names):z.{self.decimals}f}%"

    def after(self, n_listed: int) -> list[Tier]:
        """The lines for all features but the first `n_listed` drivers."""
        request, smaller = self.result.request, self.drivers[n_listed:]
        controls = request.settings.controls
        headings = {
            counted(len(smaller), "smaller driver"): smaller,
            f"{counted(len(controls), 'control')}, credited first": controls,
            f"{counted(len(self.markers), 'marker')} of time": self.markers,
            f"{counted(len(self.unproven), 'column')} {self.idle}": self.unproven,
        }
        return [
            Tier(heading, [CONTROLS] if own is controls else own, list(map(request.shown, own)))
            for heading, own in headings.items()
            if own
        ]

    def headline(self, n_leaders: int) -> str:
        """The first driver's share, and that of the leaders if they are not all the drivers."""
        name = in_sentence(self.result.request.shown(self.drivers[0]))
        line = f"{name} leads with {self.written(self.drivers[:1])} of what moves the predictions"
        if len(self.drivers) <= n_leaders:
            return line
        together = self.written(self.drivers[:n_leaders])
        return f"{line}, and the top {n_leaders} have {together} together"

    @property
    def of_main_drivers(self) -> str:
        """A clause that follows one about the target."""
        names = [in_sentence(self.result.request.shown(name), 60) for name in self.drivers[:3]]
        are = "driver is" if len(names) == 1 else "drivers are"
        return f"its main {are} {listed(names)}" if names else "no column is shown to drive it"

    @property
    def idle(self) -> str:
        """What is said of a column that is no driver."""
        return "not used by the model" if self.result.is_fitted else "not shown to matter"

    def verdict(self, name: str) -> str:
        if name in self.drivers:
            return "driver"
        if name in self.markers:
            return "marks when the level moved"
        return self.idle if name in self.unproven else "credited first"

    @property
    def meaning(self) -> str:
        """What a share is, or why there are none."""
        result = self.result
        if not self.drivers:
            beyond = " beyond the controls" * result.lineup.has_controls
            other = "other " * bool(self.markers)
            why = "these rows cannot tell any from noise"
            return f"No {other}column is shown to matter{beyond}: {why}."
        if result.fixed_model:
            return "Shares are of SHAP values: what this one model relies on, not what causes what."
        within = " in its own or a later stage" * stages.are_shown(result)
        drift = ", and an equal part of the drift" * (abs(result.drift) >= findings.VISIBLE_DRIFT)
        return (
            f"A column's credit includes whatever it stands in for{within}{drift}, so it is not "
            "what changing it would do."
        )

    @property
    def of_markers(self) -> str:
        return findings.of_markers(self.result, self.markers)
