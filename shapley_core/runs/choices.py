"""What a person has chosen before a run, as plain data from which the request is made."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from shapley_core.data.association import group_name
from shapley_core.data.checks import grouped, names_in
from shapley_core.data.defaults import ROLES, UNSTATED, decide
from shapley_core.data.inspection import Inspection
from shapley_core.errors import ShapleyError
from shapley_core.intake import request_of
from shapley_core.presentation.notes import notes_of
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.request import AUTO, Notice, Remedy, Request, Settings

DEFAULTS = {
    name: value
    for name, value in asdict(Settings("", {})).items()
    if name not in ("target", "players", "calendar", "order", "series", "steps")
} | UNSTATED
# Settings that have no control, and last only as long as the choice that they were made for.
HIDDEN_SETTINGS = {"model": ["model_options"], "method": ["effort", "tolerance"]}
OF_THE_TARGET = ("scale", "per", "task")
QUESTIONS = {
    "hold_out_by": "Do several rows come from one person, shop or case?",
    "time": "Should the past predict the future?",
    "weights": "Do some rows count more than others?",
}


@dataclass(frozen=True)
class Choices:
    """A person's choices. One that does not apply just now is kept, for when it does again."""

    reading: dict[str, Any] = field(default_factory=dict)  # read_table's keywords
    target: str | None = None
    picked: dict[str, bool] = field(default_factory=dict)  # columns added or dropped by hand
    groups: dict[str, str] = field(default_factory=dict)  # by column
    suggested: list[str] = field(default_factory=list)  # the groups that nobody has named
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
            picked={c: False for c in offered if c not in old.controls} | dict.fromkeys(used, True),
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

    @property
    def controls(self) -> list[str]:
        """The controls in force. One that is unticked is a control again once it is ticked."""
        return [name for name in self.setting("controls") if self.picked.get(name, True)]

    def stated(self, found: Inspection) -> dict[str, Any]:
        """The settings that apply to this table, as `explain` takes them."""
        stated = DEFAULTS | self.with_target(found.target).settings | {"controls": self.controls}
        for role in (role for role in ROLES if stated[role] and stated[role] != AUTO):
            # Nothing on the page could take out another sheet's column, nor, but for a question's
            # answer, the target.
            names = filter(found.has, names_in(stated[role]))
            kept = [name for name in names if name != found.target or role in QUESTIONS]
            stated[role] = kept or DEFAULTS[role]
        return stated

    def decided(self, found: Inspection) -> tuple[Settings, list[Notice]]:
        """The settings, and notes on what was left open. Raises ShapleyError if choices clash."""
        stated = self.stated(found)
        for role, question in QUESTIONS.items():
            if isinstance(stated[role], list) and found.target in stated[role]:
                raise ShapleyError(
                    f'"{found.target}" is the target, so it cannot also answer "{question}" '
                    "Change that under About the rows."
                )
        settings = decide(found, stated, self.picked)
        return settings, notes_of(found, settings, stated, self.picked)

    def request(self, found: Inspection) -> Request:
        """Make the request. Raises ShapleyError if the choices cannot run."""
        settings, notes = self.decided(found)
        players = grouped(settings.lone_columns, self.groups_of(settings.lone_columns))
        stage_of = {name: self.stages.get(columns[0]) for name, columns in players.items()}
        numbers = sorted(set(filter(None, stage_of.values())))
        order = [[name for name in players if stage_of[name] == n] for n in numbers]
        return request_of(found, settings, players, order, notes)

    def groups_of(self, features: list[str]) -> dict[str, str]:
        """Each column's group. A suggested group is named after the columns that it has now."""
        groups = {column: self.groups[column] for column in features if column in self.groups}
        for group in set(groups.values()) & set(self.suggested):
            members = [column for column, name in groups.items() if name == group]
            groups |= dict.fromkeys(members, group_name(members))
        return groups

    def with_target(self, target: str) -> Self:
        """Change the target. Each remembers its own percentages, rate and task."""
        if self.target in (None, target):
            return replace(self, target=target)
        aside = self.set_aside | {self.target: {name: self.setting(name) for name in OF_THE_TARGET}}
        own = aside.get(target, {name: DEFAULTS[name] for name in OF_THE_TARGET})
        return replace(self, target=target, set_aside=aside, settings=self.settings | own)

    def with_ticks(self, columns: Iterable[str], *, used: bool) -> Self:
        return replace(self, picked=self.picked | dict.fromkeys(columns, used))

    def with_suggested_groups(self, groups: dict[str, list[str]]) -> Self:
        for name, columns in groups.items():
            self = self.with_group(name, columns)
        return replace(self, suggested=[*self.suggested, *groups])

    def with_group(self, group: str, columns: list[str]) -> Self:
        """Put columns in a group, whose stage they take; with no name, take them out of theirs."""
        others = {column: name for column, name in self.groups.items() if column not in columns}
        if not group:
            return replace(self, groups=others)
        joined = replace(self, groups=others | dict.fromkeys(columns, group))
        stages = filter(None, map(self.stages.get, joined._grouped_with(columns[0])))
        return joined._as_features(columns).with_stage(columns[0], next(stages, None))

    def with_group_renamed(self, old: str, new: str) -> Self:
        """Rename a group. Under another group's name, it joins that group."""
        members = [column for column, name in self.groups.items() if name == old]
        return replace(self.with_group(new, members), picked=self.picked) if members else self

    def with_stage(self, column: str, stage: int | None) -> Self:
        """Set the stage of a column and its whole group. None is the last stage."""
        members = self._grouped_with(column)
        stages = {name: number for name, number in self.stages.items() if name not in members}
        if stage:
            stages |= dict.fromkeys(members, stage)
        return replace(self._as_features([column]), stages=stages)

    def with_control(self, column: str) -> Self:
        controls = [*dict.fromkeys([*self.setting("controls"), column])]
        return self.with_ticks([column], used=True).with_settings(controls=controls)

    def with_settings(self, **settings: Any) -> Self:
        """Roles too: `with_settings(time="date")`."""
        changed = [name for name, value in settings.items() if value != self.setting(name)]
        outdated = [hidden for name in changed for hidden in HIDDEN_SETTINGS.get(name, ())]
        reset = {name: DEFAULTS[name] for name in outdated}
        return replace(self, settings=self.settings | reset | settings)

    def with_remedy(self, remedy: Remedy) -> Self:
        """Apply a remedy. A column that gains a role is no longer a feature."""
        settings = dict(remedy.settings)
        for column in settings.pop("controls", []):
            self = self.with_control(column)
        roles = (names_in(settings.get(role)) for role in ROLES)
        spoken_for = [names[0] for names in roles if len(names) == 1]
        picked = {name: used for name, used in self.picked.items() if name not in spoken_for}
        return replace(self.with_settings(**settings), picked=picked | remedy.ticks)

    def with_reading(self, **options: Any) -> Self:
        return replace(self, reading=self.reading | options)

    def with_marker(self, marker: str | float) -> Self:
        return self.with_reading(missing=[*self.reading.get("missing", []), marker])

    def with_type(self, column: str, kind: str) -> Self:
        return self.with_reading(types=self.reading.get("types", {}) | {column: kind})

    def _as_features(self, columns: list[str]) -> Self:
        controls = [name for name in self.setting("controls") if name not in columns]
        return self.with_ticks(columns, used=True).with_settings(controls=controls)

    def _grouped_with(self, column: str) -> list[str]:
        group = self.groups.get(column)
        return [c for c, name in self.groups.items() if name == group] or [column]
