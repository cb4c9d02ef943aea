"""The run's model beside others, on the same rows: a blend's parts, or the blend itself."""

from dataclasses import dataclass

import numpy as np

from shapley_core.followups import replay
from shapley_core.presentation.model_quality import of_better_blend, of_blend
from shapley_core.refit.game import Resources, full_predictions
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import MODELS, make_model
from shapley_core.refit.scoring import Scorer
from shapley_core.result import Result
from shapley_core.support.arrays import Floats
from shapley_core.theory.intervals import margins
from shapley_core.theory.measures import auc

WORTH_OFFERING = 0.02  # of the score


@dataclass(frozen=True)
class Rivals:
    sentence: str = ""
    offers_blend: bool = False


def rivals(result: Result, output: int, *, resources: Resources | None = None) -> Rivals:
    """In-sample scores would favour whichever model memorises most, so none is offered by them."""
    settings = result.request.settings
    if not result.has_score or result.fixed_model or settings.model not in MODELS:
        return Rivals()
    if replay.is_outdated(result):
        return Rivals()
    resources = replay.or_default(result, resources)
    job, measure = replay.job_of(result), "AUC" if result.has_classes else "R²"

    def scored(name: str) -> float:
        predictions, scorer = _predictions(job, name, resources=resources), job.scorer
        if result.has_classes:
            return auc(scorer.truth[:, output], predictions[scorer.rows, output], scorer.weights)
        return float(scorer.scores(predictions[None])[0])

    if settings.model == "blend":
        forest, smooth = (scored(name) for name in ("forest", "smooth"))
        weights = replay.tuned_options(result)["forest_weight"]
        return Rivals(of_blend(measure, forest, smooth, weights) if np.isfinite(forest) else "")
    if settings.evaluation == "in-sample":
        return Rivals()
    own = _predictions(job, settings.model, resources=resources)
    blend = _predictions(job, "blend", resources=resources)
    if _clearly_better(job.scorer, blend, own) and scored("blend") > scored(settings.model) + 0.01:
        sentence = of_better_blend(measure, scored("blend"), scored(settings.model))
        return Rivals(sentence, offers_blend=True)
    return Rivals()


@replay.remembered
def _predictions(job: Job, name: str, resources: Resources) -> Floats:
    """Of the full coalition. A blend's parts keep its options."""
    model, run_model = job.model, job.request.settings.model
    if name != run_model:
        model = getattr(model, name) if run_model == "blend" else make_model(job.problem, name, {})
    return full_predictions(model, resources)


def _clearly_better(scorer: Scorer, one: Floats, other: Floats) -> bool:
    """By a paired, cluster-robust 95% interval of the difference in score."""
    gains = -np.diff(scorer.losses(np.array([other, one])), axis=0)[0] / scorer.total
    influence = gains - gains.sum() * scorer.baseline / scorer.total
    below, _ = margins(influence.reshape(scorer.block_shape))
    return bool(gains.sum() > WORTH_OFFERING and gains.sum() > below)
