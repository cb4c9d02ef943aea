"""Bagged trees, grown for many coalitions at once."""
