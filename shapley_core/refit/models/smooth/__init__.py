"""An additive ridge regression: a smooth curve for each number, and a step for each category."""
