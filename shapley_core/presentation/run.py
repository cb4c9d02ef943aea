"""How a run was made, or will be."""

from shapley_core.data.copies import COPY_OF, ORIGINAL
from shapley_core.errors import quoted
from shapley_core.explanation import Explanation
from shapley_core.presentation import stages
from shapley_core.presentation.numbers import duration, plain
from shapley_core.presentation.units import Units, target_name
from shapley_core.request import Plan, Settings
from shapley_core.support.words import counted
from shapley_core.theory.intervals import NORMAL_95

EVALUATIONS = {
    "held-out": "each row is predicted by models that never saw it",
    "in-sample": "each row is predicted by models that were trained on it",
    "split": "models learn from one part of the rows and explain the other",
}
NOTICEABLE_SECONDS = 8
NOT_CAUSAL = "Shapley values say what a model learnt from this table, not what causes what."


def basis_of(result: Explanation) -> str:
    """How far to trust the values, in the words that every chart carries."""
    if result.fixed_model and result.exact:
        return "SHAP values of your model" if result.is_fitted else "SHAP on one fixed model"
    # "Within" means what a chart's whiskers do.
    if result.plan.exact or not (margin := NORMAL_95 * result.relative_error):
        return basis_of_plan(result.plan)
    start = "SHAP values" if result.is_fitted else "estimated"
    if margin >= 0.995:
        return f"{start}, with errors as large as a typical value"
    within = f"{start}, within about {plain(100 * margin, 1 if margin < 0.1 else 2)}%"
    # Beside effects in percent or points, a bare 4% would pass for four of them.
    in_percent = result.has_classes or result.request.settings.scale == "log"
    return f"{within} of a typical bar" if in_percent else within


def basis_of_plan(plan: Plan) -> str:
    return f"exact, from all {plan.n_coalitions:,} coalitions" if plan.exact else "estimated"


def measure_name(result: Explanation) -> str:
    return "Brier skill" if result.has_classes else "R²"


def score_name(result: Explanation) -> str:
    request, evaluation = result.request, result.request.settings.evaluation
    if result.is_fitted:
        return f"{measure_name(result)} on these rows"
    rows = "test" if evaluation == "split" else evaluation
    if request.rows is not None:
        rows = "new rows'" if request.rows_scored else f"training table's {rows}"
    return f"{rows} {measure_name(result)}"


def settings_of(result: Explanation) -> dict[str, str]:
    request, settings = result.request, result.request.settings
    options = "".join(f", {name}={value}" for name, value in settings.model_options.items())
    explained = f" from {request.rows_source.name}" if request.rows_source else ""
    return {
        "Table": f"{request.source.name}, {counted(len(request.table), 'row')}",
        "Explained": counted(len(result.data), "row") + explained,
        "Target": target_name(result) + (", on a log scale" if settings.scale == "log" else ""),
        "Features": ", ".join(
            _with_label(name, request.label_of(name)) for name in result.feature_names
        ),
        "Model": f"{settings.model}{options}, seed {settings.seed}",
        "Evaluation": how_held_out(result),
        "Values": basis_of(result),
    }


def _with_label(name: str, label: str) -> str:
    return label if label == name or label.endswith(f"({name})") else f"{label} ({name})"


def about(result: Explanation) -> str:
    """Say which rows of which file a result holds."""
    request = result.request
    rows = f"{counted(len(result.data), 'row')} of {(request.rows_source or request.source).name}"
    changed = quoted(map(request.shown, result.changed))
    return f"{rows}, with {changed} changed" if changed else rows


def how_held_out(result: Explanation) -> str:
    """One line on which models predict a row, and on anything else that shapes every number."""
    request, settings = result.request, result.request.settings
    if result.is_fitted:
        flatters = " If it learnt from these rows, its score flatters it." * result.has_score
        return f"These are SHAP values of a model that was trained elsewhere.{flatters}"
    if result.fixed_model:
        learnt = "the training rows" if settings.evaluation == "split" else "all rows"
        start = f"These are SHAP values of one model, which learnt from {learnt}"
        return _with_extras(f"{start} of {request.source.name}", result)
    if settings.evaluation == "in-sample" and request.rows is None:
        return _with_extras(
            "No rows are held out: each is predicted by models that learnt it", result
        )
    source = "the other rows"
    earlier = f' with an earlier "{settings.time}"' if settings.time else ""
    if request.rows is not None:
        source = f"the rows of {request.source.name}"
    elif settings.evaluation == "split":
        source = "the training rows"
    elif settings.time:
        source = "rows"
    line = f"Each row is predicted by models that learnt only from {source}{earlier}"
    if settings.series:
        of = f' of "{settings.series}"' if settings.series in request.table else " of the table"
        line += f", and from none in the same stretch{of}"
    elif settings.hold_out_by == [COPY_OF]:
        line += ", and from none of its copies"
    elif len(settings.hold_out_by) == 1:
        line += f', and from none with the same "{settings.hold_out_by[0]}"'
    elif settings.hold_out_by:
        line += f", and from none with the same {quoted(settings.hold_out_by, 3)}"
    elif not settings.time and request.rows is None:
        line = "Rows are held out at random: each is predicted by models that never saw it"
    return _with_extras(line, result)


def _with_extras(start: str, result: Explanation) -> str:
    settings, sentences = result.request.settings, [f"{start}."]
    if result.n_left_out:
        rows = counted(result.n_left_out, "row is", "rows are")
        sentences.append(f"{rows} left out, as too early or with a blank time.")
    if settings.weights == ORIGINAL:
        sentences.append("Rows that are mixtures of two others do not count.")
    if columns := [name for name in settings.weight_columns if name != ORIGINAL]:
        product = " times their ".join(quoted([name]) for name in columns)
        sentences.append(f"Rows count by their {product}.")
    table = result.request.table
    if settings.per and (idle := len(table) - int((table[settings.per] > 0).sum())):
        rows = counted(idle, "row")
        sentences.append(f'Nothing is learnt from the {rows} where "{settings.per}" is 0 or blank.')
    if of_effects := Units.of(result, 0).of_effects:
        sentences.append(of_effects)
    if settings.controls:
        sentences.append(f"Every model has the controls: {quoted(settings.controls)}.")
    if stages.are_shown(result):
        sentences.append(stages.of_stages(settings))
    return " ".join(sentences)


def of_plan(
    plan: Plan, settings: Settings, outputs: list[str], seconds: float, *, is_fast_model: bool
) -> str:
    """What will be trained, how long that takes, and what would make it quicker."""
    if plan.exact:
        what = f"Exact: {plan.n_coalitions:,} models, one for every combination of features"
        what += " within a stage" if plan.stages else ""
    elif plan.stages:
        what = "Estimated, with error bars, as a stage has too many features to try all together"
    elif plan.method == "branches":
        what = (
            f"Estimated, with error bars: the 2^{len(settings.players)} combinations of features "
            "are too many to work out in full"
        )
    else:
        what = (
            f"Estimated, with error bars: up to {plan.n_coalitions:,} models, a sample of the "
            f"2^{len(settings.players)} combinations of features"
        )
    task = f"one of {len(outputs)} classes" if len(outputs) > 1 else "a number"
    sentence = f"Predicts {task}. {what}. It takes {duration(seconds)}, or less if cached."
    if seconds < NOTICEABLE_SECONDS:
        return sentence
    ways = [] if plan.method == "sampled" else ["drop or group features"]
    ways += [] if plan.method == "branches" else ["set fewer coalitions under Advanced settings"]
    ways += [] if is_fast_model else ["use the fast forest"]
    return f"{sentence} To make it quicker, {', or '.join(ways)}."
