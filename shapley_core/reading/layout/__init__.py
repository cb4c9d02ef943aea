"""A grid of cells -> the names and rows of the table in it."""
