"""From a typed table to a checked request: its defaults, roles, notes and warnings."""
