"""The sentences of the notes and warnings about a table, as templates for `str.format`.

They are not in presentation/, since a request holds and saves them before any result exists.
"""

# Notes: what defaults.py decided.
UNIT = (
    'Rows with the same "{name}" ({count:,} in all) are held out together, so the score is that '
    "for a new one."
)
SERIES = (
    "Rows that are close in {time} have similar targets, so they are taken as a series, and held "
    "out in {count} stretches."
)
COPIES = "{rows_are} of others, so each is held out together with its original."
SURVEY_WEIGHT = '"{name}" is a survey weight, so rows count by it.'
MIXTURES = (
    "{count:,} rows lie exactly between two others, as made-up rows do. They are explained, but "
    "neither learnt from nor scored."
)
LEFT_OUT = "Left out {names}: {reason}."
CALENDAR = "Added from the calendar: {names}."
STEPS = (
    '"{name}" is a scale, so it is explained in steps, from 1 for "{low}" to {count} for "{high}".'
)
OFF_THE_SCALE = " Nothing is learnt from {answers}."
BLANKS = (
    "{codes} can only stand for a missing value in {names}, so {count:,} cells are read as blank."
)

# Warnings about the whole table.
WILD_TARGET = (
    '"{name}" is {where}, far beyond all other rows. That outweighs the rest in the score and in '
    "every value. If it is a slip, correct it or make it blank."
)
CENSORED = (
    '"{status}" suggests that "{target}" is unfinished in some rows: it had not ended when the '
    "table was made. Those rows count as if it had, so recent ones look short, and whatever marks "
    "the start only seems to matter. Explain instead whether it ended within a fixed time that all "
    "rows have had."
)
LOST_COUNTS = (
    '{rows_have} some "{target}" but no "{per}", the first being row {row}. So no rate includes '
    "{lost:,.10g} of the {total:,.10g} in all. Check those rows."
)
DRIFT = (
    'The level of "{target}" changes with "{time}". No feature stands for that, so it is spread '
    'equally over all of them, unless "{time}" is a control.'
)
FREQUENCIES = (
    'This looks like a table of frequencies: a row is a combination of {others}, and "{name}" '
    "counts its cases. "
)
COUNT_IS_TARGET = 'To explain one of those columns, make it the target and weight rows by "{name}".'
COUNT_IS_UNUSED = "As it is, each row counts once. Weight the rows by it, and evaluate in-sample."
PERHAPS_WEIGHTS = (
    "{names} may hold survey weights. Unless one is given as the weights, every row counts alike, "
    "and the results describe the sample, not the population."
)

# Warnings about the rows and features that models learn from.
LEAK = "{finding}. If that is not known before the target is, leave it out: it hides all else."
CODE = (
    '"{name}" looks like {what}, but is used as a quantity. Leave it out, or set its type to '
    "category."
)
CONSTANT = (
    "Nothing can be learnt from {names}: constant or blank. Any small value shown for it comes "
    "from which rows were held out. Leave it out."
)
POOLED = '"{name}" has {count:,} categories. All but the {kept} most common are treated as one.'
FEW_ROWS = (
    "Too few rows for firm conclusions: {count:,} to learn from, with {columns}. Another sample of "
    "rows could give quite different values."
)
RARE_CLASS = (
    "Too rare to hold out, with fewer than {least} rows: class {names}. The models can barely "
    "learn it; consider merging it with another."
)
MODEL_SCORE = (
    '"{target}" looks like a model\'s output. Retraining explains the data, and not that model: it '
    "can credit a column that the model never reads. For the model's own reasons, call "
    "explain_fitted in Python, and open its run file here."
)
FEW_GROUPS = (
    "The score rests on only {groups} of {names}, so other groups could give quite another."
)
NO_RANGE, WIDE_RANGES = " No range can be given for it.", " Its ranges are very wide."
TEST_EVERY_GROUP = " The held-out evaluation tests every group."
HEAVY_ROW = (
    "One row's weight in {names} outweighs all the others together, so the score and every average "
    "describe little else. Check its largest values."
)

# About other rows to explain.
REPEATS = "{rows_are} of training rows, and so not scored."
NEW_CLASS = (
    "The models never saw the class {names}, so they cannot predict it. Its rows are explained, "
    "but not scored."
)
NO_EXPOSURE = (
    'These rows lack the column "{name}", so their rates are not known. They are explained, but '
    "not scored."
)
NEW_LEVELS = "The models never saw {levels}, and give these no effect of their own."
FAR_VALUES = (
    "Some values lie far outside those that the models learnt from: {where}. Check their units; "
    "the predictions for those rows are guesses."
)
