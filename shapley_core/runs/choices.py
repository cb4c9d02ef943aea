"""What a person has chosen before a run, as plain data from which the request is made."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import pandas as pd

from shapley_core.data.intake import columns_with_roles, grouped, make_request
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.request import Notice, Request, Settings

ROLES = ("hold_out_by", "time", "weights", "controls")
PROPOSED = {"model": "blend"}  # where the dashboard knows better than the API's fixed defaults
DEFAULTS = {
    name: value
    for name, value in asdict(Settings("", {})).items()
    if name not in ("target", "players", "label")
} | PROPOSED
# Settings that have no control, and last only as long as the choice that they were made for.
HIDDEN_SETTINGS = {"model": ["model_options"], "method": ["effort", "tolerance"]}


@dataclass(frozen=True)
class Group:
    name: str = ""  # without one, it goes by its number
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choices:
    """A choice that does not apply just now is kept, so that undoing a change brings it back."""

    reading: dict[str, Any] = field(default_factory=dict)  # read_table's keywords
    target: str | None = None
    picked: dict[str, bool] = field(default_factory=dict)  # columns added or dropped by hand
    groups: tuple[Group, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)  # any in DEFAULTS

    @classmethod
    def of(cls, request: Request) -> Self:
        """The choices that give this request again, from its own table."""
        old = request.settings
        used = {column for columns in old.players.values() for column in columns}
        chosen = cls(
            target=old.target,
            picked={name: name in used for name in request.table if name != old.target},
            groups=tuple(
                Group(name, tuple(columns))
                for name, columns in old.players.items()
                if columns != [name]
            ),
            settings={name: getattr(old, name) for name in DEFAULTS},
        )
        return chosen if old.model in MODELS else chosen.with_settings(model=DEFAULTS["model"])

    def setting(self, name: str) -> Any:
        return self.settings.get(name, DEFAULTS[name])

    def group(self, position: int) -> Group:
        return self.groups[position] if position < len(self.groups) else Group()

    def features_in(self, table: pd.DataFrame, target: str, proposed: Iterable[str]) -> list[str]:
        """In the table's order. A column with a role is a feature only if it was added by hand."""
        by_default = set(proposed) - set(columns_with_roles(*map(self.setting, ROLES)))
        never = {target, *self.setting("controls")}
        return [c for c in table if c not in never and self.picked.get(c, c in by_default)]

    def request(self, table: pd.DataFrame, target: str, features: list[str]) -> Request:
        """Raises ShapleyError if the choices cannot run."""
        group_of = {
            column: group.name.strip() or f"group {number}"
            for number, group in enumerate(self.groups, 1)
            for column in group.columns
            if column in features
        }
        return make_request(table, target, grouped(features, group_of), **PROPOSED | self.settings)

    def with_target(self, target: str) -> Self:
        return replace(self, target=target)

    def with_features(self, before: Iterable[str], after: Iterable[str]) -> Self:
        """Only the difference counts as chosen by hand."""
        now = set(after)
        return replace(self, picked=self.picked | {name: name in now for name in now ^ set(before)})

    def with_group(self, group: Group, position: int | None = None) -> Self:
        """By default a further one. Its columns become features, and leave any other group."""
        groups = [
            replace(other, columns=tuple(c for c in other.columns if c not in group.columns))
            for other in self.groups
        ]
        at = len(groups) if position is None else position
        groups[at : at + 1] = [group]
        while groups and groups[-1] == Group():
            groups.pop()
        joining = [name for name in group.columns if name not in self.group(at).columns]
        return replace(self.with_features([], joining), groups=tuple(groups))

    def with_settings(self, **settings: Any) -> Self:
        """Roles too: `with_settings(time="date")`."""
        changed = [name for name, value in settings.items() if value != self.setting(name)]
        outdated = [hidden for name in changed for hidden in HIDDEN_SETTINGS.get(name, ())]
        reset = {name: DEFAULTS[name] for name in outdated}
        return replace(self, settings=self.settings | reset | settings)

    def with_remedy(self, notice: Notice) -> Self:
        columns = notice.columns[0] if notice.role in ("time", "weights") else notice.columns
        return self.with_settings(**{notice.role: columns})

    def with_reading(self, **options: Any) -> Self:
        return replace(self, reading=self.reading | options)

    def with_marker(self, marker: str | float) -> Self:
        return self.with_reading(missing=[*self.reading.get("missing", []), marker])

    def with_type(self, column: str, kind: str) -> Self:
        return self.with_reading(types=self.reading.get("types", {}) | {column: kind})
