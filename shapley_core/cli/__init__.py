"""The `shapley` command."""

from shapley_core.cli.commands import main

__all__ = ["main"]
