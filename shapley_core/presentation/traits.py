"""What sets a run apart in a list of runs."""

from shapley_core.errors import quoted
from shapley_core.request import Request


def traits_of(request: Request) -> list[str]:
    """A few words for each choice that is not the usual one."""
    s, reading = request.settings, dict(request.source.options)
    groups = [name for name, columns in s.players.items() if columns != [name]]
    types, markers = reading.pop("types", {}), reading.pop("missing", [])
    phrases = [
        (s.scale == "log", "in percentages"),
        (s.per, f'per "{s.per}"'),
        (s.order, f"first {', then '.join(quoted(stage, 2) for stage in s.order)}"),
        (s.controls, f"allowing for {quoted(s.controls, 2)}"),
        (groups, f"grouped: {quoted(groups, 2)}"),
        (s.hold_out_by, f"held out by {quoted(s.hold_out_by, 2)}"),
        (s.time, f'from earlier "{s.time}"'),
        (s.weights, f'weighted by "{s.weights}"'),
        (s.task != "auto", "in steps" if s.steps else s.task),
        (s.evaluation == "in-sample", "in-sample"),
        (s.evaluation == "split", f"{s.test_fraction:.0%} test split"),
        (s.method != "auto", f"{s.method} method"),
        (s.budget, f"up to {s.budget or 0:,} coalitions"),
        (s.effort, f"effort {s.effort or 0:,.4g}"),
        (s.seed, f"seed {s.seed}"),
        (s.blanks, f"codes as blanks in {quoted(s.blanks, 2)}"),
        (markers, f"{quoted(markers, 2)} as missing"),
    ]
    return [
        *(phrase for applies, phrase in phrases if applies),
        *(f'"{name}" as a {kind}' for name, kind in types.items() if name in request.table),
        *(f'{name.replace("_", " ")} "{value}"' for name, value in reading.items()),
    ]
