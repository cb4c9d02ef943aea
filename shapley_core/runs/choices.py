"""What a person has chosen before a run, as plain data from which the request is made."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import pandas as pd

from shapley_core.data.calendar import date_of
from shapley_core.data.cautions import LEAVE_OUT
from shapley_core.data.intake import ONE_COLUMN, ROLES, columns_with_roles, grouped, make_request
from shapley_core.errors import ShapleyError
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.request import Notice, Request, Settings

PROPOSED = {"model": "blend"}  # where the dashboard knows better than the API's fixed defaults
DEFAULTS = {
    name: value
    for name, value in asdict(Settings("", {})).items()
    if name not in ("target", "players", "label", "calendar", "order")
} | PROPOSED
# Settings that have no control, and last only as long as the choice that they were made for.
HIDDEN_SETTINGS = {"model": ["model_options"], "method": ["effort", "tolerance"]}
OF_THE_TARGET = ("scale", "per")
QUESTIONS = {
    "hold_out_by": "Do several rows come from one person, shop or case?",
    "time": "Should the past predict the future?",
    "weights": "Do some rows count more than others?",
}


@dataclass(frozen=True)
class Choices:
    """A choice that does not apply just now is kept, so that undoing a change brings it back."""

    reading: dict[str, Any] = field(default_factory=dict)  # read_table's keywords
    target: str | None = None
    picked: dict[str, bool] = field(default_factory=dict)  # columns added or dropped by hand
    groups: dict[str, str] = field(default_factory=dict)  # by column
    stages: dict[str, int] = field(default_factory=dict)  # by column, alike within a group
    settings: dict[str, Any] = field(default_factory=dict)  # any in DEFAULTS
    set_aside: dict[str | None, dict[str, Any]] = field(default_factory=dict)  # by earlier target

    @classmethod
    def of(cls, request: Request, offered: Iterable[str]) -> Self:
        """The choices that give this request again, where these columns are on offer."""
        old = request.settings
        used = [column for columns in old.players.values() for column in columns]
        chosen = cls(
            target=old.target,
            picked=dict.fromkeys(offered, False) | dict.fromkeys(used, True),
            groups={
                column: name
                for name, columns in old.players.items()
                for column in columns
                if columns != [name]
            },
            stages={
                column: number
                for number, stage in enumerate(old.order, 1)
                for name in stage
                for column in old.players[name]
            },
            settings={name: getattr(old, name) for name in DEFAULTS},
        )
        return chosen if old.model in MODELS else chosen.with_settings(model=DEFAULTS["model"])

    def setting(self, name: str) -> Any:
        return self.settings.get(name, DEFAULTS[name])

    def role_columns(self) -> list[str]:
        return columns_with_roles(**{role: self.setting(role) for role in ROLES})

    def features_in(self, offered: Iterable[str], proposed: Iterable[str]) -> list[str]:
        """A column with a role is a feature only if it was added by hand."""
        by_default, controls = set(proposed) - set(self.role_columns()), self.setting("controls")
        return [c for c in offered if c not in controls and self.picked.get(c, c in by_default)]

    def request(self, table: pd.DataFrame, target: str, features: list[str]) -> Request:
        """Raises ShapleyError if the choices cannot run."""
        for role, question in QUESTIONS.items():
            answer = self.setting(role)
            if target in ([answer] if role in ONE_COLUMN else answer):
                raise ShapleyError(
                    f'"{target}" is the target, so it cannot also answer "{question}" Change that '
                    "under About the rows."
                )
        players = grouped(features, {c: self.groups[c] for c in features if c in self.groups})
        stage_of = {name: self.stages.get(columns[0]) for name, columns in players.items()}
        numbers = sorted(set(filter(None, stage_of.values())))
        # The list has no line for the target, or for another sheet's columns.
        others, controls = table.columns.drop(target), self.setting("controls")
        worked_out = {
            "order": [[name for name in players if stage_of[name] == n] for n in numbers],
            "controls": [name for name in controls if name in others or date_of(name) in others],
        }
        return make_request(table, target, players, **PROPOSED | self.settings | worked_out)

    def with_target(self, target: str) -> Self:
        """Percentages and rates belong to the target that they were chosen for."""
        if self.target in (None, target):
            return replace(self, target=target)
        aside = self.set_aside | {self.target: {name: self.setting(name) for name in OF_THE_TARGET}}
        own = aside.get(target, {name: DEFAULTS[name] for name in OF_THE_TARGET})
        return replace(self, target=target, set_aside=aside, settings=self.settings | own)

    def with_ticks(self, columns: Iterable[str], *, used: bool) -> Self:
        """As features, or as nothing: either way, they are no controls."""
        picked = dict.fromkeys(columns, used)
        controls = [name for name in self.setting("controls") if name not in picked]
        return replace(self, picked=self.picked | picked).with_settings(controls=controls)

    def with_group(self, group: str, columns: list[str]) -> Self:
        """They join it, or with no name leave theirs. They take its stage, if it has one."""
        others = {column: name for column, name in self.groups.items() if column not in columns}
        if not group:
            return replace(self, groups=others)
        joined = replace(self, groups=others | dict.fromkeys(columns, group))
        stages = filter(None, map(self.stages.get, joined._grouped_with(columns[0])))
        return joined.with_ticks(columns, used=True).with_stage(columns[0], next(stages, None))

    def with_group_renamed(self, old: str, new: str) -> Self:
        """Under another group's name, it joins that group."""
        members = [column for column, name in self.groups.items() if name == old]
        return replace(self.with_group(new, members), picked=self.picked) if members else self

    def with_stage(self, column: str, stage: int | None) -> Self:
        """For the column and its whole group. None is the last stage."""
        members = self._grouped_with(column)
        stages = {name: number for name, number in self.stages.items() if name not in members}
        if stage:
            stages |= dict.fromkeys(members, stage)
        return replace(self.with_ticks([column], used=True), stages=stages)

    def with_control(self, column: str) -> Self:
        return self.with_settings(controls=[*dict.fromkeys([*self.setting("controls"), column])])

    def with_settings(self, **settings: Any) -> Self:
        """Roles too: `with_settings(time="date")`."""
        changed = [name for name, value in settings.items() if value != self.setting(name)]
        outdated = [hidden for name in changed for hidden in HIDDEN_SETTINGS.get(name, ())]
        reset = {name: DEFAULTS[name] for name in outdated}
        return replace(self, settings=self.settings | reset | settings)

    def with_remedy(self, notice: Notice) -> Self:
        """A column that so gains a role is no longer a feature."""
        if notice.role == LEAVE_OUT:
            return self.with_ticks(notice.columns, used=False)
        columns = notice.columns[0] if notice.role in ONE_COLUMN else notice.columns
        mended = self.with_settings(**{notice.role: columns})
        spoken_for = set(mended.role_columns()) & set(notice.columns)
        return replace(
            mended, picked={c: on for c, on in self.picked.items() if c not in spoken_for}
        )

    def with_reading(self, **options: Any) -> Self:
        return replace(self, reading=self.reading | options)

    def with_marker(self, marker: str | float) -> Self:
        return self.with_reading(missing=[*self.reading.get("missing", []), marker])

    def with_type(self, column: str, kind: str) -> Self:
        return self.with_reading(types=self.reading.get("types", {}) | {column: kind})

    def _grouped_with(self, column: str) -> list[str]:
        group = self.groups.get(column)
        return [c for c, name in self.groups.items() if name == group] or [column]
