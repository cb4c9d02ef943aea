"""The parts of pages that explore a finished run: its rows, filters and what-ifs."""
