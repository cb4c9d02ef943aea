"""The dashboard's runs: queued, carried out in the background, and kept under secret tokens."""

from shapley_core.refit.game import Resources, TakesLong
from shapley_core.refit.job import Job
from shapley_core.refit.models.catalogue import MODELS
from shapley_core.refit.pace import wait_for, wall_seconds
from shapley_core.refit.plan import refined
from shapley_core.request import EVALUATIONS, METHODS, TASKS, Request
from shapley_core.result import Position, Result
from shapley_core.runs.choices import ROLES, Choices, Group
from shapley_core.runs.draft import Draft, Reading
from shapley_core.runs.queue import RunQueue
from shapley_core.runs.run import Run, State, Summary
from shapley_core.runs.warm_up import warming_up
from shapley_core.support.folders import KEEP_DAYS, cache_folder, runs_folder

__all__ = [
    "EVALUATIONS",
    "KEEP_DAYS",
    "METHODS",
    "MODELS",
    "ROLES",
    "TASKS",
    "Choices",
    "Draft",
    "Group",
    "Job",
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
    "cache_folder",
    "refined",
    "runs_folder",
    "wait_for",
    "wall_seconds",
    "warming_up",
]
