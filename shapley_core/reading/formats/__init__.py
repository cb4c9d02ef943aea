"""Bytes -> a grid of cells, or columns that come with names and types. One file per format."""
