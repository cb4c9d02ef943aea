"""Least squares from the Gram matrix."""
