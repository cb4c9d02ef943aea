"""Cooperative games and their solvers. Nothing here knows of models or files."""
