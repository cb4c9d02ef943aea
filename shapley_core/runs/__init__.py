"""The dashboard's runs: queued, carried out in the background, and kept under secret tokens."""

from shapley_core.data.defaults import LEFT_OUT
from shapley_core.refit.game import Resources, TakesLong
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.pace import wall_seconds
from shapley_core.refit.plan import refined
from shapley_core.request import AUTO, EVALUATIONS, METHODS, TASKS, Notice, Remedy, Request
from shapley_core.result import SCORE, Position, Result
from shapley_core.runs.choices import QUESTIONS, Choices
from shapley_core.runs.draft import Draft
from shapley_core.runs.draft_store import DRAFT_HOURS, Drafts
from shapley_core.runs.queue import RunQueue, server_queue
from shapley_core.runs.run import Run, State, Summary
from shapley_core.runs.upload import Reading
from shapley_core.support.files import KEEP_DAYS

__all__ = [
    "AUTO",
    "DRAFT_HOURS",
    "EVALUATIONS",
    "KEEP_DAYS",
    "LEFT_OUT",
    "METHODS",
    "MODELS",
    "QUESTIONS",
    "SCORE",
    "TASKS",
    "Choices",
    "Draft",
    "Drafts",
    "Job",
    "Notice",
    "Position",
    "Reading",
    "Remedy",
    "Request",
    "Resources",
    "Result",
    "Run",
    "RunQueue",
    "State",
    "Summary",
    "TakesLong",
    "refined",
    "server_queue",
    "wall_seconds",
]
