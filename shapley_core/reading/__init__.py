"""Read a table from a file as people really save it. docs/input-files.md is the manual.

A file passes through `formats`, `layout` and `cells`, in that order; `frame` takes it through.
"""
