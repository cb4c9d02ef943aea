"""The stated limits. docs/input-files.md lists them for users."""

MEGABYTE = 1024 * 1024

MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 2048 * MEGABYTE
MAX_READING_BYTES = 3072 * MEGABYTE  # memory of the process that reads a file
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CLASSES = 50
MAX_PLAYERS = 200
MAX_VALUES = 100_000_000  # explained rows x features x classes
MAX_EXACT_PLAYERS = 24
MAX_BUDGET = 65_536  # sampled coalitions
MAX_LEVELS = 250  # categories of one column that are told apart; the rarer ones are pooled
MAX_MAGNITUDE = 1e30  # beyond this, squares and single-precision trees overflow
MAX_DESIGN_CELLS = 250_000_000  # rows x columns once categories are spread out (not the forest)
MIN_ROWS = 5
MAX_MANIFEST_BYTES = 16 * MEGABYTE  # of a run file's settings, names and notes
