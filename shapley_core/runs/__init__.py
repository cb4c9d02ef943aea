"""The dashboard's runs: queued, carried out in the background, and kept under secret tokens."""

from shapley_core.data.cautions import notice_behind
from shapley_core.refit.game import Resources, TakesLong
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.pace import wait_for, wall_seconds
from shapley_core.refit.plan import refined
from shapley_core.request import EVALUATIONS, METHODS, TASKS, Notice, Request
from shapley_core.result import Position, Result
from shapley_core.runs.choices import QUESTIONS, Choices
from shapley_core.runs.draft import Draft
from shapley_core.runs.draft_store import DRAFT_HOURS, Drafts
from shapley_core.runs.queue import RunQueue, server_queue
from shapley_core.runs.run import Run, State, Summary
from shapley_core.runs.upload import Reading
from shapley_core.support.files import KEEP_DAYS

__all__ = [
    "DRAFT_HOURS",
    "EVALUATIONS",
    "KEEP_DAYS",
    "METHODS",
    "MODELS",
    "QUESTIONS",
    "TASKS",
    "Choices",
    "Draft",
    "Drafts",
    "Job",
    "Notice",
    "Position",
    "Reading",
    "Request",
    "Resources",
    "Result",
    "Run",
    "RunQueue",
    "State",
    "Summary",
    "TakesLong",
    "notice_behind",
    "refined",
    "server_queue",
    "wait_for",
    "wall_seconds",
]
